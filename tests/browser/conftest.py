"""One Chromium for all the tests in this folder. Without it on the PATH, they are skipped."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import distbn
from tests.browser.support import LEAN, OFFLINE, WIDE


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or pytest.skip("no chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE, LEAN])


@pytest.fixture(scope="package")
def tab(browser):
    """A new tab costs more than a new document, so the tests share one."""
    page = browser.new_page()
    page.set_default_timeout(20_000)
    return page


@pytest.fixture(scope="package")
def runs(tmp_path_factory):
    """The folder of each kind of run, on one file, which lies in a folder that names its owner."""
    home = tmp_path_factory.mktemp("private")
    (data := home / "Jane Doe" / "survey.csv").parent.mkdir()
    distbn.load("asia").sample(300).to_csv(data, index=False)
    (codebook := data.with_name("codebook.toml")).write_text(
        '[columns.dysp]\nlabel = "Short of breath"'
    )
    (knowledge := data.with_name("knowledge.toml")).write_text('roots = ["smoke"]')
    known = {"knowledge": knowledge, "workers": 1}
    commands = {
        "learn": partial(distbn.learn, generations=3, islands=2, codebook=codebook, **known),
        "fit": partial(distbn.fit, home / "learn"),
        "ensemble": partial(distbn.learn_ensemble, resamples=8, algorithm="hc", **known),
        "posterior": partial(distbn.learn_posterior, sweeps=16, **known),
        "validate": partial(distbn.validate, target="dysp", folds=2, graph=home / "learn"),
    }
    for kind, command in commands.items():
        command(data, out=home / kind)
    return {kind: home / kind for kind in commands}


@pytest.fixture
def visit(tab, tmp_path):
    """`visit(report)` opens a path or a text of HTML, and returns Playwright's page.

    The test fails if the page logs a warning or an error, or asks for anything but itself.
    """
    faults, opened, numbers = [], set(), count()

    def note_message(message):
        if message.type in ("error", "warning"):
            faults.append(message.text)

    def note_request(request):
        if request.url not in opened and not request.url.startswith(("data:", "blob:")):
            faults.append(f"asked for {request.url}")

    def note_error(error):
        faults.append(error.stack or error.message)

    def visit(report, viewport=WIDE):
        if not isinstance(report, Path):
            text, report = report, tmp_path / f"page-{next(numbers)}.html"
            report.write_text(text, encoding="utf-8")
        opened.add(report.as_uri())
        tab.set_viewport_size(viewport)
        tab.emulate_media(media="null")
        tab.goto(report.as_uri())
        return tab

    listeners = {"console": note_message, "request": note_request, "pageerror": note_error}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    tab.evaluate("0")  # by its reply, every event so far has arrived
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
