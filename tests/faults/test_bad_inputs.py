"""One bad input is named or passed over, and the rest is still watched."""

import json
import os
import time
from pathlib import Path

import pytest

from skillwarden.handlers.base.errors import WardenError
from skillwarden.handlers.platform.removal import remove_tree
from skillwarden.handlers.skills.content import file_digests
from skillwarden.handlers.skills.folder_copy import copy_folder
from skillwarden.handlers.suites.ground_truth import load_ground_truth
from support.homes import event, line, write_skill
from support.programs import wait_for


@pytest.fixture
def nest(tmp_path):
    def nest(folder, depth=1100, name="d"):
        descriptor = os.open(folder, os.O_RDONLY)
        for _ in range(depth):
            os.mkdir(name, dir_fd=descriptor)
            descriptor, above = os.open(name, os.O_RDONLY, dir_fd=descriptor), descriptor
            os.close(above)
        os.close(os.open("file", os.O_CREAT, dir_fd=descriptor))
        os.close(descriptor)
        return folder

    yield nest
    for folder in filter(Path.is_dir, list(tmp_path.iterdir())):
        remove_tree(folder)  # pytest's own clearing recurses


def test_a_latin_1_registry_is_named_and_left_as_it_is(world):
    write_skill(world.home.skills, "pdf")
    content = b'{\n"repositories":[{"name":"caf\xe9"}],"installed_skills":[{"name":"pdf"}]}'
    world.home.registry.write_bytes(content)
    os.utime(world.home.registry, (0, time.time() - 60))
    world.start()

    for command in (["record", "pdf", "--verdict", "ok"], ["doctor", "--repair", "--yes"]):
        assert "line 2 is not UTF-8" in world.run(*command, status=2).stderr
    wait_for(lambda: "line 2 is not UTF-8" in json.dumps(world.notifications()))
    assert world.home.registry.read_bytes() == content


def test_a_huge_stored_number_costs_only_itself(world):
    world.home.register("pdf", metrics={"total_executions": 10**400, "ok_rate": 0.5})

    metrics = world.json("evaluate")[0]["metrics"]

    assert (metrics["total_executions"], metrics["ok_rate"]) == (0, 0.5)


def test_half_a_character_in_a_ground_truth_is_named(tmp_path):
    (tmp_path / "truth.json").write_text('{"expected_non_issues": ["cut \\ud83d"]}')

    with pytest.raises(WardenError, match=r"truth.json holds `\\ud83d`"):
        load_ground_truth(tmp_path / "truth.json")


def test_a_deep_tree_is_hashed_refused_for_copying_and_removed(tmp_path, nest):
    deep = nest(write_skill(tmp_path, "deep"))
    assert len(file_digests(deep)) == 2
    with pytest.raises(WardenError, match="nested more than 100 deep"):
        copy_folder(deep, tmp_path / "copy", skip=lambda _: False, follow_outside=lambda _: False)

    nest(deep, 100, "longer than a path can be " * 4)
    (deep / "link").symlink_to(write_skill(tmp_path, "kept"))
    remove_tree(deep)

    assert not deep.exists()
    assert (tmp_path / "kept/SKILL.md").exists()


@pytest.mark.slow
def test_deep_trees_that_are_there_arrive_or_move_leave_the_daemon_listening(world, nest):
    nest(write_skill(world.home.skills, "deep"))
    plain = write_skill(world.home.skills, "plain")
    world.configure(watch={"feedback_files": [world.home.skills / "**/*.log"]})
    daemon = world.start()
    world.run("doctor", status=(0, 1))
    world.run("list", status=(0, 1))

    nest(write_skill(world.root, "arriving")).rename(world.home.skills / "arriving")
    (world.home.skills / "deep/d").rename(world.home.skills / "deep/e")
    (plain / "SKILL.md").write_text("No frontmatter.")

    wait_for(lambda: "plain" in json.dumps(world.notifications()))
    daemon.stop()
    assert "Traceback" not in daemon.output.read_text()


def test_a_name_spelt_otherwise_counts_for_its_skill_until_it_is_registered_itself(world):
    world.home.register("pdf", "Workspace")
    world.home.append(line(event("PDF", "broken", timestamp="2026-01-01T00:00:00Z")))

    (found,) = world.json("evaluate", status=(0, 1))
    assert (found["source_repo"], found["lost_verdicts"]) == ("workspace", 1)

    daemon = world.start()
    assert daemon.wait_for_event("evaluated", skill="pdf")["score"] is not None
    assert daemon.evaluating("pdf", lambda: world.home.register("PDF"))["score"] is None
    assert daemon.wait_for_event("evaluated", skill="PDF")["score"] is not None


def test_events_with_no_id_that_differ_in_any_figure_are_two(world):
    world.home.register("pdf")
    first = {"skill_name": "pdf", "verdict": "ok", "timestamp": "2026-01-01T00:00:00Z"}
    others = [first | {"duration_sec": 1}, first | {"subagent_calls": 1}, first]
    world.home.append(b"".join(map(line, [first, *others])))

    assert world.json("evaluate", status=(0, 1))[0]["metrics"]["total_executions"] == 3
