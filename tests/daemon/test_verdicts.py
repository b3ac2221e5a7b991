"""The real daemon, fed the way git-skill-manager writes."""

import shutil

import pytest

from support.homes import AgentHome, event, line
from support.programs import wait_for

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def daemon(world):
    daemon = world.start()
    for name, source in (("trial", "workspace"), ("docx", "team"), ("bystander", "workspace")):
        daemon.evaluating(name, lambda n=name, s=source: world.home.register(n, s))
    return daemon


@pytest.fixture
def record(world, daemon):
    def record(name, verdict="ok", note=""):
        return daemon.evaluating(name, lambda: world.home.record(name, verdict, note))

    return record


def told(world):
    return [(each["kind"], each["skill"]) for each in world.notifications()]


def test_a_verdict_evaluates_its_skill_alone_and_a_third_ok_is_silent(world, daemon, record):
    markers = [record("trial")["marker"] for _ in range(3)]

    assert markers == ["continue", "promote", "promote"]
    assert [each["skill"] for each in daemon.events("evaluated")][3:] == ["trial"] * 3
    [notification] = world.notifications()
    assert notification["home"] == str(world.home.path)
    assert notification["title"] == "trial: ready to promote"
    # The skill has no folder, so `promote` could not work and is not offered.
    assert "Its folder is in no watched home or project" in notification["body"]
    assert "Next:" not in notification["body"]
    assert "| Runs | 3 |" in world.report("trial")
    assert daemon.events("log_read") == []


def test_an_installed_skill_is_announced_from_its_third_problem(world, record):
    record("docx", "needs-improvement")
    record("docx", "broken")
    assert told(world) == []

    record("docx", "broken", "third")
    record("docx", "ok")
    record("docx", "broken", "fourth")

    assert told(world) == [("refine", "docx")] * 2
    assert "Latest note: fourth" in world.notifications()[1]["body"]


def test_a_refinement_is_noticed_without_a_log_line(world, daemon, record):
    record("trial", "broken")
    record("trial")

    daemon.evaluating("trial", lambda: world.home.mark_refined("trial"))
    assert "is unknown" in world.report("trial")
    assert world.json("evaluate", "--skill", "trial")[0]["last_refinement"] == "unknown"
    assert world.json("status")["attention"] == []
    record("trial")

    assert told(world) == [("refine", "trial"), ("promote", "trial")]
    assert "The last refinement helped" in world.report("trial")


def test_a_lost_problem_gives_one_health_notification_and_holds_promotion(world, daemon, record):
    record("trial")
    world.home.append(line(event("trial", "broken")) + line(event("docx")))
    record("trial")

    assert "doctor --repair" in world.wait_for_notification("health")["body"]
    wait_for(lambda: "2 verdicts" in world.json("status")["attention"][0]["reason"])
    record("trial")
    assert told(world) == [("health", None)]
    assert "Promotion is on hold" in world.report("trial")


def test_broken_and_half_written_lines(world, daemon, record):
    record("trial")
    world.home.append(b"oops\n")
    assert daemon.wait_for_event("broken_line")["line"] == 2

    second = line(event("trial"))
    world.home.append(second[:30])
    daemon.evaluating("other", lambda: world.home.register("other"))
    daemon.evaluating("trial", lambda: world.home.append(second[30:-1]))

    assert "| Runs | 2 |" in world.report("trial")
    assert len(daemon.events("broken_line")) == 1
    assert "1 broken line was skipped" in world.run("status").stdout


def test_a_rotation_changes_no_figure(world, daemon, record):
    for _ in range(3):
        record("trial")

    world.home.rotate(2)
    daemon.wait_for_event("log_read")
    record("trial")

    assert "| Runs | 4 |" in world.report("trial")
    assert len(daemon.events("evaluated", skill="trial")) == 5


@pytest.mark.slow
def test_an_invalid_registry_is_told_once_while_the_last_good_one_serves(world, daemon, record):
    record("trial", "broken")
    good = world.home.read()

    world.home.registry.write_text('{"installed_skills": [')
    assert "last good copy stays in use" in world.wait_for_notification("health")["body"]
    world.home.registry.write_text("{oops")
    evaluated = daemon.evaluating("trial", lambda: world.home.append(line(event("trial"))))
    assert evaluated["recommendation"] == "refine"

    good["installed_skills"][0]["feedback_history"].append({"verdict": "ok"})
    daemon.evaluating("trial", lambda: world.home.write(good))
    assert told(world) == [("refine", "trial"), ("health", None)]
    assert [each["kind"] for each in world.json("status")["attention"]] == ["refine"]


def test_a_home_deleted_and_made_again_is_still_heard(world, daemon, record):
    record("trial", "broken")

    shutil.rmtree(world.home.path)
    wait_for(lambda: not (world.reports / "skills/copilot/trial.md").exists())
    daemon.evaluating("trial", lambda: world.home.register("trial"))
    record("trial", "broken")

    assert told(world) == [("refine", "trial")] * 2


def test_a_new_registry_is_never_judged_by_the_log_that_it_came_to_replace(world):
    world.home.register("trial")
    world.home.record("trial", timestamp=LONG_AGO)
    daemon = world.start()

    def replace_home():
        with daemon.paused():
            shutil.rmtree(world.home.path)
            world.home.register("trial")

    assert daemon.evaluating("trial", replace_home)["score"] is None
    assert world.notifications("health") == []


@pytest.mark.parametrize("log_follows", [True, False])
def test_an_older_registry_is_a_loss_only_if_its_log_does_not_follow(world, log_follows):
    world.home.register("trial")
    backup = world.home.read()
    world.home.record("trial", timestamp=LONG_AGO)
    daemon = world.start()

    daemon.evaluating("trial", lambda: world.home.write(backup))

    if log_follows:
        daemon.evaluating("trial", lambda: world.home.log.write_bytes(b""))
        assert world.notifications("health") == []
    else:
        assert "1 verdict reached the log" in world.wait_for_notification("health")["body"]


def test_namesakes_in_two_homes_are_two_skills(world, daemon, record):
    claude = AgentHome(world.user / ".claude")
    daemon.evaluating("trial", lambda: claude.register("trial"))

    record("trial")
    daemon.evaluating("trial", lambda: claude.record("trial", "broken"))

    [notification] = world.notifications()
    assert notification["body"].endswith("skillwarden refine trial --home claude")
    assert "keep trying" in world.report("trial")


def test_a_hostile_name_and_note_stay_text(world, daemon, record):
    daemon.evaluating("../../x", lambda: world.home.register("../../x"))

    record("../../x", "broken", "<script>|\x1b[31m\n# [a](b)")

    [report] = world.reports.glob("skills/copilot/_x~*.md")
    assert r"| \<script\>\| \[31m<br>\# \[a\](b) |" in report.read_text()
    assert list(world.root.rglob("x.md")) == []
    assert "Latest note: <script>| [31m # [a](b)\n" in world.notifications()[0]["body"]


def test_a_linked_registry_is_followed_where_it_lies(world):
    real = AgentHome(world.root / "dotfiles")
    real.register("a")
    world.home.path.mkdir()
    world.home.registry.symlink_to(real.registry)
    world.start()

    world.run("record", "a", "--verdict", "broken")

    assert world.wait_for_notification("refine")["skill"] == "a"


def test_a_marker_in_a_feedback_file_evaluates_the_skill_named_above_it(world):
    world.configure(watch={"feedback_files": ["~/captured/*.log"]})
    world.home.register("a")
    daemon = world.start()

    (world.user / "captured").mkdir()
    output = "✅ a: フィードバックを記録しました (ok)\nEVAL_RECOMMEND: promote\n"
    capture = world.user / "captured/today.log"

    assert daemon.evaluating("a", lambda: capture.write_text(output))["marker"] == "continue"
    assert world.notifications("promote") == []
