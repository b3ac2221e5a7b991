"""`list --unused`, and the uses in other commands, reports and the digest."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from skillwarden.handlers.agents.listing import Budget, Visibility
from skillwarden.handlers.agents.transcripts.use import Use
from skillwarden.handlers.catalog.catalog import Place, Skill
from skillwarden.handlers.messages import joined
from skillwarden.handlers.usage.coverage import Coverage, is_known
from skillwarden.handlers.usage.skill_usage import SkillUsage
from skillwarden.handlers.usage.unused import DAY, OfferHistory, rank_unused
from support.conversations import Conversation
from support.homes import write_skill
from support.programs import wait_for

FOLDER = Path("/skills/pdf")


def outcome(states, *, days=30, conversations=9, used_in=None, absent=()):
    agents = {agent: Visibility(name="pdf", characters=80) for agent in states}
    skill = Skill(FOLDER, [Place(FOLDER, "personal")], agents)
    coverage = {agent: Coverage(state) for agent, state in states.items()}
    use = {"agent": "claude", "key": "1", "time": 1, "started_by": "model", "conversation": "c"}
    usage = {FOLDER: SkillUsage("pdf", FOLDER, [], is_known(skill, coverage))}
    if used_in:
        uses = [Use(name="pdf", folder=used_in, **use)]
        usage[Path(used_in)] = SkillUsage("pdf", Path(used_in), uses, complete=True)
    offers = {} if days is None else {("claude", "pdf"): (0, days * DAY)}
    history = OfferHistory(coverage, offers, lambda *_: conversations)
    ranking = rank_unused([skill], set(states) - set(absent), usage, history)
    return "unused" if ranking.unused else ranking.doubts.get(FOLDER)


@pytest.mark.parametrize(
    ("other", "facts", "expected"),
    [
        ({}, {}, "unused"),
        ({}, {"days": 14, "conversations": 5}, "unused"),
        ({"copilot": "no_history"}, {}, "unused"),
        ({"kiro": "unsupported"}, {"absent": ["kiro"]}, "unused"),
        ({"kiro": "unsupported"}, {}, "unknown"),
        ({"codex": "drifted"}, {}, "unknown"),
        ({"codex": "unreadable"}, {}, "unknown"),
        ({"codex": "reading"}, {}, "unknown"),
        ({"claude": "off"}, {}, "unknown"),
        ({"claude": "no_history"}, {}, "unknown"),
        ({}, {"days": 13.9}, "too_new"),
        ({}, {"days": None}, "never_offered"),
        ({}, {"conversations": 4}, "few_conversations"),
        ({}, {"used_in": "/elsewhere/pdf"}, "namesake"),
        ({}, {"used_in": str(FOLDER)}, None),
    ],
)
def test_a_skill_is_called_unused_only_on_evidence(other, facts, expected):
    assert outcome({"claude": "known"} | other, **facts) == expected


def converse(world, days_ago, names, project=None):
    talk = Conversation(world.home.path, project or world.project, days_ago)
    listing = "".join(f"<skill>\n  <name>{name}</name>\n</skill>\n" for name in names)
    talk.write("system.message", content=f"<available_skills>\n{listing}</available_skills>")
    talk.ask()
    return talk


@pytest.fixture
def talk(world):
    """A month of history, in which only `pdf` was used. Returns the latest conversation."""
    write_skill(world.home.skills, "cheap")
    write_skill(world.home.skills, "dear", "Use when asked for a long thing. " * 9)
    write_skill(world.home.skills, "new")
    for days_ago in (30.5, 20, 10, 5):
        converse(world, days_ago, ["pdf", "cheap", "dear"])
    talk = converse(world, 0, ["pdf", "cheap", "dear", "new"])
    talk.use(write_skill(world.home.skills, "pdf"), "A private request")
    talk.run_script(world.home.skills / "pdf", 1)
    return talk


def test_a_new_skill_does_not_inherit_the_offers_of_a_namesake(world, talk):
    assert len(world.json("list", "--unused")) == 2
    shutil.rmtree(world.home.skills / "dear")
    write_skill(world.user / ".agents/skills", "dear", "Use when asked for another thing.")

    assert [each["name"] for each in world.json("list", "--unused")] == ["cheap"]


def test_the_unused_are_ranked_by_cost_without_a_daemon(world, talk):
    ranked = world.json("list", "--unused")
    text = world.run("list", "--unused").stdout

    figures = [(each["name"], each["offered_days"], each["conversations"]) for each in ranked]
    assert figures == [("dear", 30, 5), ("cheap", 30, 5)]
    assert ranked[0]["switch_off"]["copilot"] == {
        "file": str(world.home.path / "settings.json"),
        "text": json.dumps({"disabledSkills": ["dear"]}, indent=2),
        "whole_plugin": False,
    }
    assert "1 offered for less than 14 days." in text
    assert "Copilot CLI: 5 conversations" in text
    assert "skillwarden disable --unused" in text
    assert world.json("list", "--unused", "--days", 31) == []


def test_disable_takes_the_unused_and_no_other(commands, talk):
    result = json.loads(commands.run("disable", "--unused", "--yes", "--json"))

    assert [each["name"] for each in result["switched"]] == ["dear", "cheap"]
    assert json.loads(commands.run("list", "--unused", "--json")) == []


def test_conversations_elsewhere_say_nothing_of_a_projects_skill(world, talk):
    rare = world.root / "rare"
    write_skill(rare / ".github/skills", "local")
    for days_ago in (40, 0):
        converse(world, days_ago, ["local"], rare)

    assert "1 offered in fewer than 5" in world.run("list", "--unused", "local", cwd=rare).stdout


@pytest.mark.slow
def test_uses_are_the_same_in_every_command_and_null_when_switched_off(world, talk):
    for command in ("list", "evaluate"):
        found = {each["name"]: (each["uses"], each["health"]) for each in world.json(command)}
        assert (found["pdf"], found["dear"]) == ((1, "unknown"), (0, "unknown"))
    brief = world.run("refine", "pdf").stdout
    assert "1 script failed" in brief
    assert "private request" not in brief

    world.configure(usage={"enabled": False})

    assert {(each["uses"], each["last_used"]) for each in world.json("list")} == {(None, None)}
    assert world.json("list", "--unused") == []


@pytest.mark.slow
def test_reports_and_pages_follow_uses_and_forgetting(world, talk):
    def shows(skill, count):
        page = world.reports / f"skills/copilot/{skill}.html"
        cell = f"<dt>Uses</dt><dd>{count}</dd>" if count else "and never used"
        return (
            page.exists()
            and cell in page.read_text()
            and f"| Uses | {count} |" in world.report(skill)
        )

    world.start()
    wait_for(lambda: shows("pdf", 1) and shows("dear", 0))
    talk.use(world.home.skills / "dear")
    wait_for(lambda: shows("dear", 1))
    assert world.json("status")["health"]["healthy"] == 1

    world.run("usage", "--forget", "--yes")

    wait_for(lambda: "| Uses |" not in world.report("pdf"))


def test_the_digest_has_one_line_for_unused_skills(world, talk):
    def digests():
        return [each for each in world.notifications() if each["title"].startswith("Digest")]

    world.configure(notify={"digest": "every 1s"})
    world.start()
    wait_for(digests)
    line = "2 skills were offered for 14 days or more and never used: `skillwarden list --unused`"
    assert digests()[0]["body"] == line

    world.home.register("pdf")
    world.home.record("pdf", "broken")

    wait_for(lambda: digests()[1:])
    assert digests()[1]["title"] == "Digest: 1 thing needs attention"
    assert line in digests()[1]["body"].splitlines()


@pytest.mark.parametrize(
    ("sibling", "parts", "wanted", "saving"),
    [(None, [], 0, 160), (5.0, [], 0, 0), (None, ["hooks"], 0, 0),
     (None, [], 1100, 60)],
)  # fmt: skip
def test_the_saving_counts_only_what_can_go(tmp_path, sibling, parts, wanted, saving):
    skills, usage, offers = [], {}, {}
    for name, touched in (("pdf", None), ("csv", sibling)):
        folder = tmp_path / "skills" / name
        seen = {"claude": Visibility(name=name, characters=80, plugin_parts=parts)}
        skills.append(Skill(folder, [Place(folder, "plugin", plugin="kit")], seen))
        usage[folder] = SkillUsage(name, folder, [], complete=True, touched=touched)
        offers["claude", name] = (0, 30 * DAY)
    history = OfferHistory({"claude": Coverage("known")}, offers, lambda *_: 9)

    ranking = rank_unused(skills, ["claude"], usage, history)

    assert len(ranking.unused) == (1 if sibling else 2)
    budgets = {"claude": Budget(1000, wanted, joined([]))}
    assert structs.replace(ranking, budgets=budgets).saving("claude") == saving
