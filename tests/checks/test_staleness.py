"""A stored result holds only as long as all that it depends on."""

import json
import os
import shutil
import time

import msgspec
import pytest

from skillwarden.daemon.services.checker import SkillChecker
from skillwarden.daemon.store.collection import encode
from skillwarden.daemon.store.format_3 import convert
from skillwarden.daemon.store.state import writing
from skillwarden.daemon.store.triggers import TriggerRecords
from skillwarden.handlers.catalog.catalog import Place, Skill, id_of
from skillwarden.handlers.checks.placement import NOWHERE
from skillwarden.handlers.checks.settings import CheckSettings
from support.homes import write_skill
from support.programs import require, wait_for

SKILL = "---\nname: a\ndescription: Use when testing.\n---\n"
TASKS = json.dumps({"evals": [{"id": 1, "prompt": "Write a note", "expected_output": "A note"}]})
TRIGGERS = json.dumps([{"query": "Test this", "should_trigger": True}])


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def look(folder, before=None):
    """The new record, or `before` if that still holds."""
    checker = SkillChecker(Skill(folder, [Place(folder, "project")]), NOWHERE, CheckSettings())
    return before if before and checker.confirms(before) else checker.check(before)


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "project/skills/a/SKILL.md", SKILL)
    return tmp_path / "project/skills/a"


@pytest.mark.parametrize(
    ("body", "path", "text"),
    [
        ("See [b](../b/SKILL.md).", "../b/SKILL.md", ""),
        ("See [the guide](docs/guide.md).", "../../docs/guide.md", ""),
        ("See [it](node_modules/x.md).", "node_modules/x.md", ""),
        ("Then use the `pdf-tools` skill.", "../pdf-tools/SKILL.md", ""),
        ("Then use `old`.", "../old/SKILL.md", "---\ntier: deprecated\n---\n"),
    ],
)
def test_a_result_follows_a_path_that_the_check_looked_for(folder, body, path, text):
    write(folder / "SKILL.md", SKILL + body)
    without = look(folder)
    assert look(folder, without) is without

    write(folder / path, text)
    present = look(folder, without)
    shutil.rmtree((folder / path).parent)

    assert present.checked != without.checked
    assert look(folder, present).checked == without.checked


@pytest.mark.slow
@pytest.mark.parametrize("path", ["SKILL.md", "empty"])
def test_an_error_goes_once_the_path_can_be_read(world, path):
    require("setpriv")
    # Root reads anything unless it gives that up.
    under = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    folder = write_skill(world.home.skills, "a")
    (folder / "empty").mkdir()
    (folder / path).chmod(0o000)
    world.run("run", "--once", under=under)
    assert "FILE_UNREADABLE" in world.report("a")

    (folder / path).chmod(0o755)
    world.run("run", "--once", under=under)

    assert "FILE_UNREADABLE" not in world.report("a")
    assert world.json("status")["attention"] == []


@pytest.mark.slow
def test_a_report_follows_a_sibling_that_comes_and_goes_while_the_daemon_runs(world):
    write(world.home.skills / "a/SKILL.md", SKILL + "See [b](../b/SKILL.md).")
    world.configure(checks={"profile": "strict"})
    world.start().wait_for_event("checked")
    assert "REF_BROKEN" in world.report("a")

    sibling = write_skill(world.home.skills, "b")
    wait_for(lambda: "REF_BROKEN" not in world.report("a"))

    shutil.rmtree(sibling)
    wait_for(lambda: "REF_BROKEN" in world.report("a"))


def test_only_a_trigger_set_changes_the_trigger_inputs(folder):
    bare = look(folder)

    write(folder / "evals/evals.json", TASKS)
    with_tasks = look(folder, bare)
    write(folder / "evals/evals.json", TRIGGERS)

    assert with_tasks.trigger_inputs == bare.trigger_inputs
    assert look(folder, with_tasks).trigger_inputs != bare.trigger_inputs


def upgraded_probe_stamp(state, folder, checked_at):
    """Stores a probe's stamp in format 2, and returns that stamp after the conversion."""
    stored = "bbc007103419f326"  # by release 7f59d52
    record = msgspec.json.decode(encode(look(folder)))
    record |= {"checked_at": checked_at, "trigger_stamp": {"inputs": stored}}
    rows = [
        ("folder", str(folder.parent), folder.name, msgspec.json.encode(record)),
        ("probe_stamp", "", str(folder), msgspec.json.encode(f"claude None {stored}")),
    ]
    with writing(state) as database:
        database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?)", rows)
        convert(database)
        return TriggerRecords(database).probe_stamps.get(id_of(folder))


def test_trigger_inputs_stored_by_the_first_release_stand_until_the_skill_changes(folder, tmp_path):
    write(folder / "evals/evals.json", TASKS)

    stamp = upgraded_probe_stamp(tmp_path / "state", folder, time.time())
    upgraded = look(folder)
    write(folder / "evals/evals.json", TASKS.replace("note", "letter"))
    retasked = look(folder, upgraded)
    write(folder / "SKILL.md", SKILL.replace("testing", "writing"))

    assert stamp == f"claude None {upgraded.trigger_inputs}"
    assert retasked.trigger_inputs == upgraded.trigger_inputs
    assert look(folder, retasked).trigger_inputs not in stamp


def test_trigger_inputs_do_not_stand_for_a_skill_edited_before_the_upgrade(folder, tmp_path):
    stamp = upgraded_probe_stamp(tmp_path / "state", folder, time.time() - 60)

    assert look(folder).trigger_inputs not in stamp
