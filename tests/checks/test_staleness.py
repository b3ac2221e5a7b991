"""A stored result holds only as long as all that it depends on."""

import json
import os
import shutil

import pytest
from msgspec import structs

from skillwarden.daemon.lanes.checks.jobs import Examiner
from skillwarden.daemon.store.checks import TriggerStamp
from skillwarden.handlers.catalog.catalog import Place, Skill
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
    examiner = Examiner(Skill(folder, [Place(folder, "project")]), NOWHERE, CheckSettings())
    return before if before and examiner.confirms(before) else examiner.examine(before)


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

    assert with_tasks.trigger_stamp == bare.trigger_stamp
    assert look(folder, with_tasks).trigger_stamp.inputs != bare.trigger_stamp.inputs


def test_trigger_inputs_stored_by_the_first_release_stand_until_the_skill_changes(folder):
    stored = "bbc007103419f326"  # by release 7f59d52, for these two files
    write(folder / "evals/evals.json", TASKS)
    old = structs.replace(look(folder), stamp="", trigger_stamp=TriggerStamp(stored, ""))

    upgraded = look(folder, old)
    write(folder / "evals/evals.json", TASKS.replace("note", "letter"))
    retasked = look(folder, upgraded)
    write(folder / "SKILL.md", SKILL.replace("testing", "writing"))

    assert upgraded.trigger_stamp.inputs == retasked.trigger_stamp.inputs == stored
    assert look(folder, retasked).trigger_stamp.inputs != stored
