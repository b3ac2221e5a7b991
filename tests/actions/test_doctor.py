import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from support.homes import event, line, write_skill


def lose(world, name, verdict="ok", note="", days_ago=0.001):
    moment = datetime.now(UTC) - timedelta(days=days_ago)
    world.home.append(line(event(name, verdict, note, timestamp=moment.isoformat())))


def history(world, name):
    return [(each["verdict"], each["note"]) for each in world.home.entry(name)["feedback_history"]]


def failing(diagnoses):
    return [(each["area"], each["message"]) for each in diagnoses if each["status"] == "error"]


def test_every_area_is_looked_at(world, trial, screen):
    screen.start()

    diagnoses = {each["area"]: each for each in reversed(world.json("doctor"))}

    areas = "config state homes registry desktop service agents integration bubblewrap watches"
    assert set(diagnoses) == set(areas.split())
    assert diagnoses["desktop"]["message"].startswith("dunst")
    assert "not running" in diagnoses["service"]["message"]


def test_faults_come_with_their_remedies(world):
    world.env["PATH"] = str(world.programs)
    world.configure(notify={"command": ["gone"]}, triggers={"agent": "codex"})
    world.state.mkdir(parents=True)
    (world.state / "state.db").write_text("Not a database, but long enough to be read as one.")

    found = dict(failing(world.json("doctor", status=1)))

    assert "give its full path" in found["config"]
    assert "Start the daemon" in found["state"]
    assert "Install it" in found["agents"]
    world.config.write_text("langauge = 'en'")
    assert "'language'" in world.run("doctor", status=2).stdout


@pytest.mark.slow
def test_overlapping_writers_lose_verdicts_and_repair_brings_each_back_once(world):
    world.home.register("a", "local")
    world.home.register("b")
    write_skill(world.home.skills, "unregistered")
    for number in range(6):
        # The inner writer finishes while the outer one holds an older registry.
        def inner(number=number):
            world.home.record("ab"[number % 2], "broken", "same" if number < 4 else "other")

        world.home.record("a", "ok", between=inner)
    lose(world, "unregistered")
    lose(world, "uninstalled")
    before = world.home.registry.read_bytes()

    plan = world.run("doctor", "--repair", typed="n\n", status=1).stdout
    assert "a: restore 3 verdicts" in plan
    assert "neither registered nor on disk: uninstalled" in plan
    assert world.home.registry.read_bytes() == before
    assert "lacks 7 verdicts" in world.run("doctor", status=1).stdout

    [done] = world.json("doctor", "--repair", "--yes")
    repaired = world.home.registry.read_bytes()

    assert Counter(history(world, "a")) == {
        ("ok", ""): 6,
        ("broken", "same"): 2,
        ("broken", "other"): 1,
    }
    assert history(world, "b") == [("broken", "same"), ("broken", "same"), ("broken", "other")]
    assert history(world, "unregistered") == [("ok", "")]
    assert world.home.entry("a")["pending_refinement"] is True
    assert (world.root / done["backup"]).read_bytes() == before
    assert "Nothing needs repair" in world.run("doctor", "--repair", "--yes").stdout
    assert world.home.registry.read_bytes() == repaired
    assert failing(world.json("doctor")) == []


def test_a_problem_lost_before_a_refinement_does_not_reopen_it(world):
    world.home.register("a")
    lose(world, "a", "broken", "early", days_ago=2)
    world.home.record("a", "broken", "late")
    world.home.mark_refined("a")

    world.run("doctor", "--repair", "--yes")

    assert history(world, "a") == [("broken", "early"), ("broken", "late")]
    assert world.json("evaluate")[0]["problem_count"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut", "deleted"])
def test_a_ruined_registry_is_rebuilt_from_the_last_good_copy_and_the_log(world, trial, damage):
    world.home.write(world.home.read() | {"node": {"id": "n1"}})
    world.run("run", "--once")
    lose(world, "pdf", "broken", "since")
    world.home.registry.write_text('{"version": 9, "installed_sk')
    if damage == "deleted":
        world.home.registry.unlink()

    assert "last good copy" in world.run("doctor", "--repair", "--yes").stdout

    assert Counter(history(world, "pdf")) == {("ok", ""): 2, ("broken", "since"): 1}
    assert world.home.entry("pdf")["other_tool"] == {"kept": True}
    assert world.home.read()["node"] == {"id": "n1"}


@pytest.mark.slow
@pytest.mark.parametrize("whole_start", [True, False])
def test_without_a_good_copy_it_uses_what_is_left(world, trial, whole_start):
    start = json.dumps(world.home.read()) if whole_start else ""
    world.home.registry.write_text(start + '"refined": false}]}]}')

    world.run("doctor", "--repair", "--yes")

    assert history(world, "pdf") == [("ok", ""), ("ok", "")]
    assert ("other_tool" in world.home.entry("pdf")) == whole_start
    assert world.json("evaluate")[0]["recommendation"] == "promote"


@pytest.mark.slow
def test_what_is_whole_in_the_file_beats_an_older_good_copy(world, trial):
    world.run("run", "--once")
    world.home.register("newer")
    world.home.registry.write_text(world.home.registry.read_text() + "  ]\n}")

    world.run("doctor", "--repair", "--yes")

    assert [each["name"] for each in world.home.read()["installed_skills"]] == ["pdf", "newer"]


def test_one_wrong_value_is_left_for_a_person_and_stops_no_other_verdict(world, trial):
    world.home.register("odd", refine_threshold="three")
    world.run("record", "pdf", "--verdict", "ok")
    before = world.home.registry.read_bytes()

    assert "refine_threshold" in world.run("doctor", "--repair", "--yes", status=2).stderr
    assert world.home.registry.read_bytes() == before
