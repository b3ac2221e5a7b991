"""What the built pages and reports say after a suite, its skill or its answers have changed."""

import html
import json
import re
import shutil

import pytest

from support.homes import write_skill

pytestmark = pytest.mark.slow


@pytest.fixture
def sample(world, sample):
    """The sample suite, with its skill installed."""
    world.home.skills.mkdir(parents=True, exist_ok=True)
    (world.home.skills / "sync").symlink_to(sample.skill)
    return sample


def pages(world, *names):
    world.run("report")
    sources = [(world.reports / name).read_text() for name in names]
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", each)).split()) for each in sources]


def health(world):
    [skill] = world.json("list")
    return skill["health"]


SKILL, SUITE = "skills/copilot/sync.html", "suites/sync/index.html"


def test_a_renamed_or_removed_suite_leaves_nothing_to_do(world, sample):
    sample.set_rules()
    world.run("suite", "run", "--all", status=1)
    world.configure()
    assert world.json("status")["todo"] == []

    sample.configure(name="renamed")
    sample.set_rules("addItem", "cart_v1.ts")
    world.run("suite", "run", "--all")

    assert health(world) == "healthy"
    assert not any("fails" in page for page in pages(world, SKILL))


def test_new_false_positives_are_worse_even_where_they_do_not_count(world, sample):
    world.run("suite", "run")
    with (sample.skill / "detect.sh").open("a") as script:
        script.write('for n in 1 2 3 4 5 6; do echo "- wrongName$n is gone"; done >> "$report"\n')
    world.run("suite", "run")

    for text in (*pages(world, SUITE), (sample.reports / "eval-report.md").read_text()):
        assert "Worse: false positives rose from 0 to 6" in text
        assert "wrongName6" in text
        assert "The same as" not in text


def test_a_reworded_issue_is_still_missed(world, sample):
    sample.set_rules("addItem")
    world.run("suite", "run", status=1)
    truth = sample.truths / "mismatch-project.json"
    issues = json.loads(truth.read_text())
    issues["expected_issues"][1]["description"] = "The guide links to `cart_v1.ts`"
    truth.write_text(json.dumps(issues))
    world.run("suite", "run", status=1)

    for text in (*pages(world, SUITE), (sample.reports / "eval-report.md").read_text()):
        assert "The same as in its previous run" in text
        assert "Newly missed" not in text
        assert "No longer missed" not in text


def test_a_suite_passes_only_once_every_fixture_has_passed_with_the_same_skill(world, sample):
    assert "PASS, of 1 of the 2 fixtures" in world.run("suite", "run").stdout
    skill, suite = pages(world, SKILL, SUITE)
    assert "The suite sync has been run only in part" in skill
    assert "sync Partly run" in suite

    world.run("suite", "run", "--fixture", "clean-project")
    assert health(world) == "healthy"

    (sample.skill / "notes.md").write_text("An edit.")
    world.run("suite", "run")
    assert health(world) == "unknown"


def test_a_suite_that_errs_or_has_lost_its_skill_says_so(world, sample):
    sample.configure(command=["false"], unit_tests=["echo", "PASS: a"])
    world.run("suite", "run", "--all", status=2)

    skill, suite = pages(world, SKILL, SUITE)
    assert "The suite sync could not be measured" in skill
    assert "Nothing is against it" not in skill
    assert "The skill's own tests" in suite
    assert "Layer 1" not in suite

    shutil.rmtree(sample.skill)
    assert "Its skill is gone" in pages(world, SUITE)[0]


def test_advice_blames_scripts_only_in_a_skill_that_has_some(world):
    skill = write_skill(world.home.skills, "sync")
    world.home.register("sync")
    for _ in range(2):
        world.home.record("sync", "broken")
    assert "a step or a command in SKILL.md" in pages(world, SKILL)[0]

    (skill / "scripts").mkdir()
    (skill / "scripts/run.sh").write_text("true\n")
    assert "something in scripts/" in pages(world, SKILL)[0]
