"""A verdict belongs to one skill, whatever other skills have its name."""

import shutil

import pytest
from identity.views import health, record, rows, todo, use, verdict_counts

from support.homes import AgentHome, write_skill
from support.programs import wait_for
from support.world import json_lines

pytestmark = pytest.mark.slow

REVIEW = "skillwarden review"


def questions(world):
    return [each for each in todo(world) if each["command"] == REVIEW and each["path"] is None]


def times_asked(world):
    return sum(REVIEW in each["body"] for each in world.notifications())


def record_by_script(world, verdict="ok"):
    world.home.register("deploy")
    world.home.record("deploy", verdict)


def listed_copies(world, copies):
    """Returns the copies in the order in which `review` numbers them."""
    said = world.run("review", status=(0, 1, 2, 130)).stdout
    assert "none of them" in said.lower(), said
    return sorted(copies, key=lambda copy: said.rindex(f"/{copy.parents[2].name}"))


def test_ok_verdicts_leave_a_namesake_unknown(world, deploys):
    tried, untried = deploys

    record(world, tried, "ok", "ok")

    assert health(world) == {tried: "healthy", untried: "unknown"}


def test_an_untried_namesake_is_not_promoted(world, deploys):
    tried, untried = deploys
    record(world, tried, "ok", "ok")

    world.run("promote", untried, "--yes", status=1)
    assert not (world.home.skills / "deploy").exists()

    world.run("promote", tried, "--yes")
    assert (world.home.skills / "deploy/SKILL.md").read_text() == (tried / "SKILL.md").read_text()


def test_a_promotion_leaves_the_namesakes_problem_with_the_namesake(world, deploys):
    good, bad = deploys
    record(world, good, "ok", "ok")
    record(world, bad, "broken")

    world.run("promote", good, "--yes")

    shown = health(world)
    assert (shown[world.home.skills / "deploy"], shown[bad]) == ("healthy", "attention")


def test_mark_refined_leaves_a_namesakes_problem_open(world, deploys):
    refined, other = deploys
    record(world, refined, "broken")
    record(world, other, "broken")

    world.run("mark-refined", refined)

    shown = health(world)
    assert shown[other] == "attention"
    assert shown[refined] != "attention"


def test_withdraw_takes_back_the_named_copys_verdict(world, deploys):
    first, second = deploys
    record(world, first, "broken")
    record(world, second, "ok")

    world.run("withdraw", first, "--yes")

    assert health(world) == {first: "unknown", second: "healthy"}


def test_a_brief_holds_no_note_on_a_namesake(world, deploys):
    for folder, note in zip(deploys, ("Lost the tag.", "Wrong bucket."), strict=True):
        world.run("record", folder, "--verdict", "broken", "--note", note)

    brief = world.run("refine", deploys[0]).stdout

    assert "Lost the tag." in brief
    assert "Wrong bucket." not in brief


def test_a_snooze_leaves_a_namesake_awake(world, deploys):
    for folder in deploys:
        record(world, folder, "broken")

    world.run("snooze", deploys[0])

    problems = [each for each in world.json("status")["attention"] if each["kind"] == "refine"]
    assert sorted(each["snoozed_until"] is None for each in problems) == [False, True]


def test_evaluate_has_a_row_for_each_copy(world, deploys):
    record(world, deploys[0], "ok")
    record(world, deploys[1], "broken")

    assert verdict_counts(world) == {deploys[0]: (1, 0), deploys[1]: (0, 1)}


def test_a_personal_skill_and_a_projects_namesake_keep_their_own_verdicts(world, deploys):
    personal = write_skill(world.home.skills, "deploy")

    record(world, personal, "ok")
    record(world, deploys[0], "broken")

    assert health(world) == {personal: "healthy", deploys[0]: "attention", deploys[1]: "unknown"}


def test_record_names_the_skill_in_both_files_and_keeps_one_entry(world, deploys):
    for folder in deploys:
        record(world, folder, "ok")

    [entry] = world.home.read()["installed_skills"]
    logged = [each.get("skill_id") for each in json_lines(world.home.log)]
    assert len(set(logged) - {None}) == 2
    assert [each["skill_id"] for each in entry["feedback_history"]] == logged


def test_a_scripts_write_keeps_each_earlier_verdict_with_its_copy(world, deploys):
    record(world, deploys[0], "ok")
    use(world, deploys[1], deploys[1].parents[2])

    world.home.record("deploy", "broken")

    assert health(world) == {deploys[0]: "healthy", deploys[1]: "attention"}


def test_a_scripts_verdict_on_a_trial_goes_to_the_only_project_skill(world, deploys):
    shutil.rmtree(deploys[1])
    personal = write_skill(world.home.skills, "deploy")

    record_by_script(world, "broken")

    assert health(world) == {deploys[0]: "attention", personal: "unknown"}
    assert questions(world) == []


def test_a_scripts_verdict_on_a_local_entry_goes_to_the_copy_in_that_home(world, deploys):
    claude = AgentHome(world.user / ".claude")
    own, other = (write_skill(home.skills, "deploy") for home in (claude, world.home))
    claude.register("deploy", "local")

    claude.record("deploy", "broken")

    assert health(world) == {own: "attention", **dict.fromkeys([other, *deploys], "unknown")}


def test_a_scripts_verdict_goes_to_the_copy_that_was_used_just_before(world, deploys):
    earlier, latest = deploys
    use(world, earlier, earlier.parents[2], days_ago=3)
    use(world, latest, latest.parents[2])

    record_by_script(world, "broken")

    assert health(world) == {earlier: "healthy", latest: "attention"}
    assert questions(world) == []


def test_a_use_days_before_a_scripts_verdict_does_not_claim_it(world, deploys):
    use(world, deploys[0], deploys[0].parents[2], days_ago=3)

    record_by_script(world, "broken")

    assert health(world) == {deploys[0]: "healthy", deploys[1]: "unknown"}
    assert len(questions(world)) == 1


def test_a_scripts_verdict_stays_with_its_copy_when_a_namesake_appears(world, deploys):
    shutil.rmtree(deploys[1])
    record_by_script(world)
    assert health(world) == {deploys[0]: "healthy"}

    write_skill(deploys[1].parent, "deploy")

    assert health(world) == {deploys[0]: "healthy", deploys[1]: "unknown"}


def test_verdicts_that_fit_two_copies_count_for_neither(world, deploys):
    record_by_script(world)
    world.home.record("deploy")

    assert health(world) == dict.fromkeys(deploys, "unknown")
    world.run("promote", deploys[0], "--yes", status=1)
    assert len(questions(world)) == 1
    assert len(world.home.entry("deploy")["feedback_history"]) == 2


def test_the_daemon_asks_once_whose_verdict_it_is(world, deploys):
    daemon = world.start()

    record_by_script(world)
    wait_for(lambda: times_asked(world), timeout=20)
    daemon.stop()
    world.run("run", "--once")

    assert times_asked(world) == 1


@pytest.mark.parametrize("number", [1, 2])
def test_review_gives_the_verdict_to_the_chosen_copy(world, deploys, number):
    record_by_script(world)
    chosen = listed_copies(world, deploys)[number - 1]

    world.run("review", typed=f"{number}\n")

    assert health(world) == dict.fromkeys(deploys, "unknown") | {chosen: "healthy"}
    assert questions(world) == []


def test_review_takes_none_of_them_for_an_answer(world, deploys):
    record_by_script(world)
    listed_copies(world, deploys)

    world.run("review", typed="3\n")

    assert health(world) == dict.fromkeys(deploys, "unknown")
    assert questions(world) == []
    assert len(world.home.entry("deploy")["feedback_history"]) == 1


def test_a_deleted_copy_is_missing_and_leaves_nothing_to_its_namesake(world, deploys):
    deleted, other = deploys
    record(world, deleted, "broken")

    shutil.rmtree(deleted)

    assert health(world) == {deleted: "missing", other: "unknown"}
    assert rows(world, "evaluate")[deleted]["health"] == "missing"
