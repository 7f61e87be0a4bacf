"""A local S3 server, whose one user has rights to one prefix of one bucket."""

import logging
from contextlib import contextmanager
from threading import Thread

from moto.server import create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server

BUCKET = "bucket"
DENIED = "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"


class OnePrefix:
    """What AWS does under a policy for `bucket/PREFIX*`, with `s3:prefix` for listing."""

    def __init__(self):
        self._moto = create_backend_app("s3")
        self._moto.test_client().put(f"/{BUCKET}", base_url="http://127.0.0.1")
        self.port, self.prefix, self.readable = None, "", True
        self.uploads = []

    def __call__(self, environment, start_response):
        request = Request(environment, shallow=True)
        key = request.path.removeprefix("/").partition("/")[2]
        response = None
        if self._allows(request, key):
            response = Response.from_app(self._moto, environment, buffered=True)
            if request.method == "PUT" and not key.endswith("/"):
                self.uploads.append(key)
        # Only those who may list the whole bucket are told that an object is missing.
        if response is None or (key and response.status_code == 404):
            response = Response(DENIED, 403)
        return response(environment, start_response)

    def _allows(self, request, key):
        if not key:
            return request.args.get("prefix", "").startswith(self.prefix)
        return key.startswith(self.prefix) and (self.readable or request.method != "GET")


@contextmanager
def s3_server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    policy = OnePrefix()
    server = make_server("127.0.0.1", 0, policy, threaded=True)
    policy.port = server.port
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield policy
    finally:
        server.shutdown()
