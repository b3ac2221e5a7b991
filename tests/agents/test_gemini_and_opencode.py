"""What follows from the rules of Gemini CLI and OpenCode, beyond the recorded layouts."""

import json
import time

import pytest

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.agents.skill_files import SkillFiles
from skillwarden.handlers.base.files import write_atomically
from skillwarden.handlers.checks.checker import check_folder
from skillwarden.handlers.checks.settings import CheckSettings
from skillwarden.handlers.messages import Message
from skillwarden.handlers.usage.coverage import Coverage
from skillwarden.handlers.usage.skill_usage import SkillUsage
from skillwarden.handlers.usage.unused import DAY, OfferHistory, rank_unused
from support.homes import write_skill


def catalog(world):
    return ConfigSource.choose(None).load().library().with_project(world.project).catalog


def codes(world, folder):
    found = check_folder(folder, catalog(world), CheckSettings()).findings
    return [each.code for each in found if each.severity != "info"]


def test_a_race_is_a_finding_if_the_copies_differ_and_the_person_has_opencode(world):
    first = write_skill(world.user / ".claude/skills", "pdf")
    second = write_skill(world.user / ".agents/skills", "pdf", "Merges PDFs. Use when asked to.")
    assert codes(world, first) == []

    (world.user / ".config/opencode").mkdir(parents=True)
    assert codes(world, first) == codes(world, second) == ["LOAD_RACE"]

    write_skill(second.parent, "pdf")
    seen = [skill.agents["opencode"] for skill in catalog(world).skills]
    assert codes(world, first) == []
    assert {(each.cause, bool(each.characters)) for each in seen} == {
        (None, True),
        ("racing", False),
    }
    assert all("changes from start to start" in str(each.reason) for each in seen)


def test_what_only_an_absent_agent_would_drop_or_find_is_no_error(world):
    deep = write_skill(world.user / ".agents/skills/office", "pdf")
    retired = write_skill(world.user / ".claude/skills/.old", "ocr", "Use when: it is invalid")
    (world.user / ".codex").mkdir()

    assert codes(world, deep) == []
    found = check_folder(retired, catalog(world), CheckSettings()).findings
    assert "error" not in [each.severity for each in found]
    (world.user / ".gemini").mkdir()
    assert codes(world, deep) == ["LOAD_MISPLACED"]


@pytest.mark.parametrize(
    ("level", "cause", "words"),
    [("DO_NOT_TRUST", "untrusted", "DO_NOT_TRUST"), (None, None, "first asks")],
)
def test_trust_is_a_reason(world, level, cause, words):
    write_skill(world.project / ".gemini/skills", "pdf")
    rules = {str(world.root): level} if level else {}
    write_atomically(world.user / ".gemini/trustedFolders.json", json.dumps(rules))

    [skill] = catalog(world).skills

    assert skill.agents["gemini"].cause == cause
    assert words in str(skill.agents["gemini"].reason)


@pytest.mark.parametrize(
    ("keys", "encoding", "gemini", "opencode"),
    [
        ("description: Plain", "utf-16", None, 1),
        ("description: Use when: asked\nlicense: 'open", "utf-8", None, 4),
        ("description: Plain\nmetadata:\n\tby: me", "utf-8", None, None),
        ("description: 2026-01-31", "utf-8", None, 3),
        ("license: MIT", "utf-8", 1, None),
    ],
)
def test_the_line_at_which_each_refuses(tmp_path, keys, encoding, gemini, opencode):
    (tmp_path / "SKILL.md").write_text(f"---\nname: a\n{keys}\n---\nBody\n", encoding)

    refusals = [AGENTS[a].loader.reading_of(tmp_path, SkillFiles()) for a in ("gemini", "opencode")]

    assert [each.cause and each.line for each in refusals] == [gemini, opencode]


@pytest.mark.parametrize(
    ("folder", "home"), [(".gemini", ".gemini"), (".opencode", ".config/opencode")]
)
def test_promote_installs_into_the_agents_home(world, folder, home):
    write_skill(world.project / folder / "skills", "pdf")
    for each in (".claude", home):
        (world.user / each).mkdir(parents=True)

    world.run("promote", "pdf", "--force", cwd=world.project)

    assert (world.user / home / "skills/pdf/SKILL.md").exists()


def test_the_homes_that_init_used_to_write_do_not_hide_the_newer_agents(world):
    world.configure(watch={"agent_homes": ["~/.claude", "~/.copilot", "~/.codex", "~/.kiro"]})
    folder = write_skill(world.user / ".gemini/skills", "pdf")

    assert [skill.path for skill in catalog(world).skills] == [folder]


@pytest.mark.parametrize(("days", "unused"), [(3, 0), (20, 1)])
def test_without_a_recorded_listing_a_skill_ages_from_when_it_was_put_there(world, days, unused):
    folder = write_skill(world.user / ".gemini/skills", "pdf")
    coverage = {"gemini": Coverage("known", time.time() - 90 * DAY, time.time() + days * DAY)}
    usage = {folder: SkillUsage(name="pdf", path=folder, uses=[], complete=True)}

    history = OfferHistory(coverage, {}, lambda *_: 9)

    assert len(rank_unused(catalog(world).skills, ["gemini"], usage, history).unused) == unused


def test_a_stored_login_error_keeps_its_words():
    stored = Message.from_stored({"key": "agents.login_codex", "values": {"detail": "401"}})

    assert "`codex login`" in str(stored)
