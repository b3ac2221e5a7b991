"""Checks, masking and versions find the same secret, whatever bytes lie around it."""

import json

import pytest

from skillwarden.handlers.base.masking import mask_bytes
from skillwarden.handlers.catalog.catalog import Place, Skill
from skillwarden.handlers.checks.security import credentials
from skillwarden.handlers.evals.case_runner import _contents
from skillwarden.handlers.versions.capture import read_folder
from skillwarden.handlers.versions.store import VersionStore
from support.checks import check_skill
from support.homes import write_skill
from support.suites import SampleSuite

BODY = "Zq8v3LmT0xKp7Rw2NcY5hB9dGs4Jf6Ae1UoX"
TOKEN = f"ghp_{BODY}"
# In Shift-JIS and UTF-16, the characters on both sides of the token have a byte that is a letter.
JAPANESE = f"{'潮の表を読みます。' * 9}\r\nテスト{TOKEN}です"
KEY = "-----BEGIN RSA PRIVATE" + f" KEY-----\r\n{BODY}{BODY}\r\n-----END"
WIDE = ("utf-16", "utf-16-le", "utf-16-be")
CASES = [
    *((text, each) for text in (TOKEN, JAPANESE, KEY) for each in (*WIDE, "shift_jis", "euc_jp")),
    (f"café{TOKEN}é", "latin-1"),
    (f"\0\1\2{TOKEN}\0", "ascii"),
    (json.dumps({"log": f"one\n{TOKEN}"}), "ascii"),
    (json.dumps(json.dumps(f"one\t{TOKEN}")), "ascii"),
    (json.dumps(f"\x1b[0m\x1b[K{TOKEN}"), "ascii"),
    (f"\x1b[1;31m{TOKEN}\x1b[m", "ascii"),
    (f"\x1b[2K{TOKEN}", "utf-16"),
    (f"${{GITHUB:-{TOKEN}}}", "ascii"),
]


@pytest.fixture
def folder(tmp_path):
    return write_skill(tmp_path, "tides")


@pytest.mark.parametrize("name", ["notes.md", "notes.txt", "notes"])
@pytest.mark.parametrize(("text", "encoding"), CASES, ids=range(len(CASES)))
def test_a_secret_is_reported_and_kept_in_no_version(folder, name, text, encoding):
    (folder / name).write_bytes(text.encode(encoding))

    findings = check_skill(folder, "default").findings

    assert [(f.code, f.file) for f in findings if f.severity == "high"] == [
        ("SEC_HARDCODED_CREDENTIAL", name)
    ]
    assert not any(BODY[4:12] in each.excerpt.replace("\ufffd", "") for each in findings)
    assert read_folder(folder).content.left_out == {name: "secret"}


@pytest.mark.parametrize(("text", "encoding"), CASES, ids=range(len(CASES)))
def test_masking_changes_only_the_secret(text, encoding):
    masked = mask_bytes(text.encode(encoding))

    assert masked.decode(encoding) == text.replace(BODY, "*" * len(BODY))


@pytest.mark.parametrize("encoding", [*WIDE, "shift_jis"])
def test_a_file_without_a_secret_is_kept_and_not_masked(folder, encoding):
    data = JAPANESE.replace(BODY, "x" * 36).encode(encoding)
    (folder / "notes.txt").write_bytes(data)

    assert read_folder(folder).content.files["notes.txt"].data == data
    assert mask_bytes(data) == data


def test_a_secret_that_an_earlier_release_kept_is_taken_out(tmp_path, folder, monkeypatch):
    store, skill = VersionStore(tmp_path / "versions"), Skill(folder, [Place(folder, "personal")])
    texts = ["first", TOKEN, "third", TOKEN, "last"]
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(credentials, "holds_secret", lambda *_: False)
        for text in texts:
            (folder / "notes.txt").write_text(text, "utf-16")
            store.keep(skill, read_folder(folder))

    with store.locked():
        archive = store.get(folder)

    for text, period in zip(texts, archive.timeline.periods, strict=True):
        content = archive.content(period.version)
        assert content.version == period.version
        assert content.files["notes.txt"].data.decode("utf-16") == text.replace(TOKEN, "")
        assert period.left_out == ({"notes.txt": "secret"} if text == TOKEN else {})


def test_a_suites_report_is_masked_on_disk_while_it_is_scored(world):
    sample = SampleSuite(world)
    (sample.skill / "detect.sh").write_text(f'echo "- {TOKEN}" > "$1/.docstore/sync-report.md"')
    seen = world.project / "seen"
    judge = ["sh", "-c", f"cat {sample.reports}/*/*-report-* >> {seen}"]
    sample.configure({"judge": {"command": judge}}, isolation="folder", judge="command")

    world.run("suite", "run", "--runs", "1", status=(1, 2))

    assert set(seen.read_text().splitlines()) == {f"- ghp_{'*' * len(BODY)}"}


def test_an_evals_output_is_masked_beside_a_byte_that_is_not_utf8(tmp_path):
    (tmp_path / "out.txt").write_bytes(b"caf\xe9 " + TOKEN.encode())

    assert _contents(tmp_path, ["out.txt"]) == {"out.txt": b"caf\xe9 ghp_" + b"*" * len(BODY)}
