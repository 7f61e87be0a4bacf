import getpass
import socket

import pytest

from distbn.report.ensemble import members_section
from distbn.report.inputs import data_section
from distbn.report.privacy import anonymous, file_name, without_folders, without_source
from distbn.report.settings import settings_section
from tests.report.pages import Page, network, record, ring_history


@pytest.mark.parametrize(
    "folder",
    [
        "/home/jane doe/v1.2/",
        "C:\\Users\\Jane Doe\\",
        "\\\\nas\\jane\\",
        "~/x/",
        "x/y/",
        "s3://ours/a b/",
    ],
)
def test_a_path_becomes_the_name_of_its_file(folder):
    text = "Line 3 of {0}a.csv has yes/no, unlike '{0}b.csv' or {0}c.csv."
    assert without_folders(text.format(folder)) == text.format("")
    assert file_name(f"{folder}a.csv") == "a.csv"


def test_a_notice_loses_the_source_s_folder_and_keeps_labels_that_look_like_paths():
    notice = "Took value labels from {}formats.sas7bcat. /data/age has '/home/about'."
    read = {"source": "my data/a.sas7bdat", "notices": [notice.format("my data/")]}
    section = data_section(record(network("ab", []))["data"] | read, {})
    assert notice.format("") in Page("".join(section.parts)).texts
    stacked = without_source("Line 3 of /home/jane/a.csv is odd.", "the list of 2 tables")
    assert stacked == "Line 3 of a.csv is odd."


@pytest.mark.parametrize("text", ["1/2 of a / b", "(0, 1]/day", "version 2.61.0", "</script>"])
def test_other_text_stays(text):
    assert anonymous(text) == text


def test_a_failure_names_no_machine_or_user():
    user, host = getpass.getuser(), socket.gethostname()
    reason = f"OSError: {user}@{host} lost here (10.1.2.3:6379) in '/home/{user}/lib/a.py'"
    saved = record(network("ab", []), "ensemble") | {"members": 2}
    saved["settings"] |= {"resamples": 3, "fusion": ""}
    saved["failures"] = [{"repeat": 0, "member": 2, "reason": reason}]
    parts = members_section([], ring_history(2, 1), saved).parts  # its host is called "here"
    expected = "OSError: [user]@[host] lost [host] ([address]) in 'a.py'"
    assert Page("".join(parts)).rows[-1][-1] == expected


def test_a_plug_in_s_settings_name_no_folder():
    saved = record(network("ab", []))
    saved["settings"]["set"] = {"mine": {"model": "/home/jane/m.pt", "more": [{"at": "~/a/b"}]}}
    texts = Page("".join(settings_section(saved).parts)).texts
    assert {"m.pt", '{"at": "b"}'} <= set(texts)
