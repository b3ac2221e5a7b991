import json
import os

import pytest

from support.homes import AgentHome, write_skill


@pytest.fixture
def library(world):
    world.home.register("trial")
    world.home.register("docx", "team-skills")
    for _ in range(2):
        world.home.record("trial", subagent_calls=1)
        world.home.record("docx", "needs-improvement", "\x1b[2Jtables")
    write_skill(world.home.skills, "docx")
    write_skill(world.home.skills, "unused")


@pytest.mark.usefixtures("library")
class TestWithSkills:
    def test_filters(self, world):
        def names(*options):
            return [each["name"] for each in world.json("evaluate", *options)]

        assert names() == ["trial", "docx", "unused"]
        assert names("--type", "workspace") == ["trial"]
        assert names("--type", "installed") == ["docx", "unused"]
        assert names("--skill", "docx") == ["docx"]

    def test_the_listing_has_the_figures_and_the_advice(self, world):
        listing = " ".join(world.run("evaluate").stdout.split())

        assert "trial ok:2 problems:0 📊 evaluable score:82/100(A) → ✅ ready to promote" in listing
        assert "[runs:2 / Pass:100% / retry:1.0 / 7d:2]" in listing
        assert "1 skill has no verdict, use or fault yet" in listing
        assert "SKILL.md are probably unclear" in listing
        assert "push --skills docx --repos team-skills" in listing

    def test_the_report_only_form_in_japanese(self, world):
        world.env["LANG"] = "ja_JP.UTF-8"

        assert world.run("evaluate", "--report-only").stdout.splitlines() == [
            "評価結果（ワークスペース）:",
            "- trial: 昇格推奨 — スコア:82/100(A) — "
            "「良好」が 2 件あり、未改良の問題はありません。",
            "",
            "評価結果（インストール済み）:",
            "- docx: 要改良 — スコア:9/100(D) — 未改良の問題が 2 件あります。"
            " — source_repo: team-skills",
            "- unused: 不明 — スコア:- — 問題は見つかっていませんが、裏付けとなる使用、"
            "フィードバック、スイートの実行もまだありません。 — source_repo: local",
        ]

    def test_it_leaves_the_registry_alone_unless_asked(self, world):
        before = world.home.registry.read_bytes()

        world.run("evaluate")

        assert world.home.registry.read_bytes() == before

    def test_a_broken_line_is_reported_beside_clean_json(self, world):
        world.home.append(b"oops\n")

        result = world.run("evaluate", "--json")

        assert "metrics-log.jsonl:5: line skipped" in result.stderr
        assert json.loads(result.stdout)[0]["metrics"]["total_executions"] == 2

    def test_one_homes_invalid_registry_does_not_hide_the_others(self, world):
        other = AgentHome(world.user / ".claude")
        other.write([])
        os.utime(other.registry, (1, 1))

        result = world.run("evaluate", status=2)

        assert "ready to promote" in result.stdout
        assert ".claude/skill-registry.json is not a valid registry" in result.stderr

    def test_status_needs_no_daemon_and_keeps_notes_as_text(self, world):
        shown = world.run("status").stdout

        assert "not running" in shown
        assert "~/.copilot: 3 skills" in shown
        assert shown.index("docx: ") < shown.index("trial: ready to promote")
        assert "Latest note: [2Jtables" in shown


def test_no_skills_is_an_empty_list(world):
    assert world.json("evaluate") == []
    assert "No skills to evaluate" in world.run("evaluate").stdout


def test_an_unknown_verdict_in_the_registry_is_named(world):
    world.home.register("a", feedback_history=[{"verdict": "ＯＫ."}, {"verdict": "great"}])

    listing = world.run("evaluate").stdout

    assert "ok:1" in listing
    assert "count for nothing: 'great'" in listing


def test_a_shared_skill_is_named_once_under_the_folder_that_holds_it(world):
    write_skill(world.home.skills, "docx")
    write_skill(world.user / ".agents/skills", "pdf")

    own, shared = world.run("evaluate", "--report-only").stdout.split("[~/.agents/skills]")

    assert (own.count("docx"), own.count("pdf"), shared.count("pdf")) == (1, 0, 1)
