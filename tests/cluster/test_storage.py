"""Folders on a disk and on a local S3 server, and runs that use the latter."""

import io
import json
import os
from itertools import count
from unittest.mock import patch

import pandas as pd
import pytest

import distbn
from cluster import remote, uploads
from cluster.errors import FolderBusy
from cluster.folder import LOCK, TEMPORARY, is_uri, title_of
from cluster.storage import fetch, open_folder
from distbn.campaign.folder import stored_in, writing
from tests.campaign.support import ASIA, plan, without_sandbox, write_spec
from tests.campaign.support import command as campaign
from tests.cluster import jobs
from tests.cluster.s3_server import BUCKET, s3_server
from tests.cluster.support import everything_in, wait_until
from tests.support import run_distbn

KEY, SECRET = "AKIDTESTONLY", "not-a-real-secret"
# With these and the URI's own, the AWS library has nothing to ask a metadata service.
AWS = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_REGION": "us-east-1", "NO_PROXY": "127.0.0.1"}
_prefixes = count()


@pytest.fixture(scope="module")
def server():
    with patch.dict(os.environ, AWS), s3_server() as server:
        yield server


@pytest.fixture
def s3(server, monkeypatch):
    """Gives the URI of a path under a new prefix, outside which nothing is allowed."""
    monkeypatch.setattr(remote, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(remote, "RENEW_SECONDS", 0.2)
    server.prefix, server.uploads = f"teams/our team {next(_prefixes)}/", []
    query = f"region=us-east-1&scheme=http&endpoint_override=127.0.0.1:{server.port}"
    return lambda path: f"s3://{KEY}:{SECRET}@{BUCKET}/{server.prefix}{path}?{query}"


@pytest.fixture(params=["disk", "file", "s3"])
def location(request, tmp_path):
    if request.param == "s3":
        return request.getfixturevalue("s3")("a/b")
    return tmp_path / "a" / "b" if request.param == "disk" else (tmp_path / "a b").as_uri()


def test_files_are_written_listed_replaced_and_deleted(location):
    folder = open_folder(location)
    assert folder.names() == []
    with folder.locked():
        for name, content in [("x.gz", b"old"), ("x.gz", b"new"), ("sub/y", b""), ("sub/z", b"z")]:
            folder.write(name, content)
        folder.delete("sub/z")
        folder.delete("never")
    assert (folder.names(), folder.names("sub")) == (["sub", "x.gz"], ["y"])
    assert folder.read("x.gz") == b"new"
    with pytest.raises(FileNotFoundError):
        folder.read("never")


@pytest.mark.parametrize(
    ("written", "key"),
    [("a%20b", "a b"), ("é #1 [x]", "é #1 [x]"), ("5%+x", "5%+x"), ("a%2520b%3F", "a%20b?")],
)
def test_a_key_may_be_written_as_it_is_or_escaped(s3, server, written, key):
    folder = open_folder(s3(written))
    with folder.locked():
        folder.write("sub/my file", b"content")
    assert f"{server.prefix}{key}/sub/my file" in server.uploads
    assert fetch(s3(f"{written}/sub/my file")) == b"content"


def test_rights_under_the_run_itself_are_enough(s3, server):
    uri = s3("run")
    server.prefix += "run/"
    result = distbn.learn(jobs.FRAME, out=uri, generations=1, workers=1)
    assert distbn.load(uri).arcs == result.network.arcs


def test_a_folder_outside_the_allowed_prefix_is_refused(s3):
    with pytest.raises(distbn.InputError, match=r"Cannot save.*ACCESS_DENIED"):
        distbn.learn(jobs.FRAME, out=s3("run").replace("our team", "their team"))


def test_a_file_that_is_there_but_forbidden_is_not_called_missing(s3, server, monkeypatch):
    folder = open_folder(s3("run"))
    with folder.locked():
        folder.write("file", b"content")
    monkeypatch.setattr(server, "readable", False)
    with pytest.raises(OSError, match="GetObject"):
        folder.read("file")


def test_no_two_writes_share_a_draft_and_the_next_writer_clears_those_left(s3, server):
    killed, successor = open_folder(s3("run")), open_folder(s3("run"))
    with killed.locked():
        for name in ("a", "a", ".drafts of mine"):
            killed.write(name, b"")
        drafts = [key.rpartition("/")[2] for key in server.uploads if f"{TEMPORARY}-" in key]
        assert len(set(drafts)) == len(drafts) == 3
        killed.write(drafts[0], b"")
    with successor.locked():
        assert successor.names() == [".drafts of mine", LOCK, "a"]


def test_a_folder_has_one_writer_at_a_time(location):
    with open_folder(location).locked(), pytest.raises(FolderBusy), open_folder(location).locked():
        pass
    with open_folder(location).locked():
        pass


def test_a_lease_that_is_not_renewed_expires_and_its_owner_cannot_write(s3, monkeypatch):
    monkeypatch.setattr(remote, "LEASE_SECONDS", 0.3)
    old_owner, new_owner = open_folder(s3("run")), open_folder(s3("run"))
    monkeypatch.setattr(old_owner, "_renew_lease", lambda _released: None)
    with old_owner.locked(), new_owner.locked():
        new_owner.write("file", b"new")
        with pytest.raises(FolderBusy):
            old_owner.write("file", b"old")
    assert new_owner.read("file") == b"new"
    assert LOCK not in new_owner.names()


@pytest.mark.parametrize(
    ("location", "title"),
    [
        ("s3://key:se/cr+et@bucket/run?session_token=t", "s3://bucket/run"),
        ("abfs://container@account.example/run?sig=t", "abfs://container@account.example/run"),
        ("s3://bucket/ann@home/12:00", "s3://bucket/ann@home/12:00"),
        ("runs/a:b@c?d", "runs/a:b@c?d"),
    ],
)
def test_a_title_holds_no_credentials(location, title):
    assert title_of(location) == title


def test_a_drive_letter_is_no_scheme():
    assert not is_uri("C://data/table.csv")


def test_the_command_reads_and_writes_s3_and_reveals_no_credentials(s3, tmp_path):
    bucket = open_folder(s3(""))
    with bucket.locked():
        bucket.write("table.csv", jobs.FRAME.to_csv(index=False).encode())
    done = run_distbn("learn", s3("table.csv"), "--out", s3("run"), "--generations=4", "--json")
    assert done.returncode == 0, done.stderr
    assert distbn.load(s3("run")).arcs == distbn.learn(jobs.FRAME, generations=4).network.arcs

    run = open_folder(s3("run"))
    (tmp_path / "checkpoint.zip").write_bytes(run.read("checkpoints/00000001.zip"))
    for name in set(run.names()) - {"checkpoints"}:
        (tmp_path / name).write_bytes(run.read(name))
    shown = everything_in(tmp_path) + (done.stdout + done.stderr).encode()
    assert title_of(s3("table.csv")).encode() in shown
    assert KEY.encode() not in shown
    assert SECRET.encode() not in shown


@pytest.mark.parametrize("command", jobs.COMMANDS)
def test_a_broken_run_is_resumed_from_s3(s3, command, monkeypatch):
    def fail():
        raise ZeroDivisionError

    monkeypatch.setattr("islands.schedule.snapshot_interval", lambda *_: 0.0)
    with pytest.raises(ZeroDivisionError):
        jobs.run(command, fail, out=s3("run"), workers=1)
    monkeypatch.setattr("islands.schedule.snapshot_interval", lambda *_: 600.0)
    with pytest.raises(distbn.InputError, match="already holds a run"):
        jobs.run(command, out=s3("run"))
    result = jobs.run(command, out=s3("run"), resume=True, workers=1)
    assert jobs.comparable(result) == jobs.baseline(command)
    assert json.loads(fetch(s3("run/run.json")))["score"] == result.score


def test_faulty_uris_are_bad_input_and_show_no_secret(s3):
    no_bucket = s3("run").replace("@bucket", "@absent")
    for data, out in [
        (s3("absent.csv"), None),
        (jobs.FRAME, no_bucket),
        (jobs.FRAME, f"nonesuch://{KEY}:{SECRET}@bucket/run"),
        (jobs.FRAME, f"nonesuch://{KEY}:{SECRET}/ %@bucket/run"),
    ]:
        with pytest.raises(distbn.InputError, match="Cannot") as caught:
            distbn.learn(data, out=out, generations=1)
        assert SECRET not in str(caught.value)


def test_staged_files_are_added_and_deleted_beside_a_writer(location):
    folder = open_folder(location)
    with folder.locked():
        for name in ("sub/kept", "sub/stale", "sub/new"):
            folder.write(name, b"old")
        with open_folder(location).staging(["sub"]) as local:
            (local / "sub" / "stale").unlink()
            (local / "sub" / "new").write_bytes(b"new")
    stored = {name: folder.read(f"sub/{name}") for name in folder.names("sub")}
    assert stored == {"kept": b"old", "new": b"new"}


def test_a_campaigns_shards_are_run_resumed_and_merged_on_s3(s3, tmp_path):
    spec = write_spec(tmp_path, ASIA + 'seeds = 2\nalgorithms = "hc"')
    study = f"'{s3('study')}'"
    with without_sandbox():
        runs = [campaign(f"run {spec} --out {study} --shard {n}/2") for n in (1, 2, 2)]
    assert [each["ran"] for each in runs] == [1, 1, 0]
    merged = campaign(f"merge {study} --out {study} --no-report")
    assert SECRET not in str([runs, merged])
    results = pd.read_parquet(io.BytesIO(fetch(s3("study/results.parquet"))))
    assert list(results["seed"]) == [0, 1]


@pytest.mark.slow
def test_a_campaign_and_its_report_are_written_to_s3(s3, tmp_path):
    spec = write_spec(tmp_path, ASIA + 'seeds = 2\nalgorithms = ["hc", "mwst"]')
    campaign(f"run {spec} --out '{s3('study')}' --workers 1")
    by_score = fetch(s3("study/report.html"))
    assert b"mwst" in by_score
    assert campaign(f"report '{s3('study')}' --metric f1") == title_of(s3("study/report.html"))
    assert b"F1" in fetch(s3("study/report.html")) != by_score
    assert b"mwst" in fetch(s3("study/tables/score.csv"))


def test_a_file_that_appears_while_it_is_asked_for_is_read(s3):
    reader, writer = open_folder(s3("study")), open_folder(s3("study"))

    def names_after_a_write(subfolder):
        writer.write("late", b"content")
        return writer.names(subfolder)

    with writer.locked(), patch.object(reader, "names", names_after_a_write):
        assert reader.read("late") == b"content"


def test_cells_reach_s3_while_the_next_runs_and_a_store_that_fails_ends_the_run(
    s3, server, tmp_path, monkeypatch
):
    monkeypatch.setattr(uploads, "UPLOAD_SECONDS", 0.05)
    monkeypatch.setattr(uploads, "TIME_SHARE", 1)
    grid, prefix = plan(tmp_path, ASIA + 'algorithms = "hc"').grid, server.prefix

    def stored():
        with stored_in(s3("study")) as journal:
            return journal.all_keys()

    with (
        pytest.raises(OSError, match=r"Cannot write.*intact"),
        writing(s3("study"), grid) as journal,
    ):
        journal.append("a", {})
        wait_until(stored)
        server.prefix = "elsewhere"
        wait_until(lambda: journal.append("b", {}))
    server.prefix = prefix
    assert stored() == ["a"]
