"""What an earlier release stored opens whole, with nothing told or spent a second time."""

import json
import re
import shutil
import sqlite3
import tarfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from identity import views

from support import copies
from support.agents import connect_world
from support.copies import install_release
from support.homes import CASES, event, line, write_skill
from support.model_api import say, use_skill
from support.programs import require, wait_for
from support.suites import ISSUES, SampleSuite
from support.world import json_lines

FIRST_RELEASE = copies.RELEASE
SECOND_RELEASE = "fa9686608b7f195a7ee3f1d75cbf0dbb74f33272"
SHELVES = {
    *("log_position", "registry_frame", "rendered_for", "losses_announced", "registry_entry"),
    *("awaiting_registry", "memory", "evaluation", "capture_position"),
    *("folder", "departed_folder", "root_seen"),
    *("trigger_estimate", "trigger_probe", "root_tested", "probe_stamp"),
    *("concern", "flag", "snooze", "time", "spending"),
    *("suite_memory", "suite_standing", "suite_history"),
}
# How the release's key for each open concern begins.
TOPICS = (
    *("lost verdicts", "registry", "log", "notify command", "unlistable ", "check "),
    *("estimate ", "probe /", "probe held ", "suite ", "broken suite ", "held suite "),
)
REVIEW = "skillwarden review"
PDF = "Merges, splits and rotates PDF files, and fills in forms."
TAX_FORMS = "Fills in the tax form in a PDF. Use when asked to fill in a tax form."


class User:
    """Someone who has used every feature of the release, and left all that it raised open."""

    def __init__(self, world, api):
        self.world, self.api, self.home = world, api, world.home
        self.sample = SampleSuite(world)
        self.suite_runs = world.root / "suite-runs"
        self.delivered = world.root / "delivered.jsonl"
        self.trial = write_skill(world.project / ".github/skills", "trial")
        self.bad_registry = world.user / ".kiro/skill-registry.json"
        self.bad_log = world.user / ".codex/metrics-log.jsonl"
        self.bad_root = world.project / ".kiro/skills"
        connect_world(world, "claude", api)
        counted = ["sh", "-c", f"echo run >> {self.suite_runs}; echo PASS: counted"]
        self.suites = [
            self.sample.table(
                schedule="every 1d", on_change=True, isolation="folder", unit_tests=counted
            ),
            self.sample.table(name="costly", schedule="every 1d", command=None, runs=9),
            self.sample.table(name="mistyped", schedule="often"),
        ]
        self.settings = {
            "watch": {"workspaces": [world.project], "feedback_files": [world.root / "captured"]},
            "notify": {"desktop": False, "command": [world.install_program("deliver", "exit 1")]},
            "triggers": {"agent": "claude", "agent_skills": ["pdf"], "runs": 1},
            "agents": {"daily_runs": 2},
            "suite": self.suites,
        }

    def catch_up(self):
        self.world.configure(**self.settings)
        self.world.run("run", "--once")

    def start_well(self):
        for name in ("invalid", "departed", "lossy", "steady", "faulty"):
            write_skill(self.home.skills, name, f"Handles {name} things. Use when asked to.")
        self.add_eval_set(
            write_skill(self.home.skills, "pdf", PDF), "Fill in the tax form in this PDF"
        )
        self.add_eval_set(
            write_skill(self.home.skills, "tide", "Reads tide tables."), "Tide tables"
        )
        for name in ("lossy", "steady"):
            self.home.register(name, "remote")
            self.home.record(name)
        for name in ("trial", "faulty"):
            self.home.register(name)
        (self.world.root / "captured").write_text("Nothing to act on.\n")
        self.api.script(use_skill("pdf"))
        self.catch_up()

    def run_into_trouble(self):
        for _ in range(2):
            self.home.record("trial")
        self.home.append(line(event("lossy", note="lost", timestamp="2026-01-01T00:00:00Z")))
        write_skill(self.home.skills, "invalid", "Use when: the colon is unquoted")
        shutil.rmtree(self.home.skills / "departed")
        write_skill(self.home.skills, "tax-forms", TAX_FORMS)
        write_skill(self.home.skills, "pdf", f"{PDF} Also stamps them.")
        self.api.script(say("No skill is needed."))
        self.sample.set_rules("addItem")
        self.bad_registry.parent.mkdir()
        self.bad_registry.write_text("{")
        self.bad_log.mkdir(parents=True)
        self.bad_root.parent.mkdir()
        self.bad_root.symlink_to(self.bad_root)
        self.catch_up()
        self.settings["triggers"]["agent_skills"].append("tide")
        self.catch_up()
        self.world.run("snooze", "trial", "--home", "copilot")

    def stop_in_the_middle(self):
        """With a notification held for quiet hours, and a verdict not yet in the registry."""
        start, end = (datetime.now().astimezone() + timedelta(hours=each) for each in (-2, 2))
        self.settings["notify"]["quiet_hours"] = f"{start:%H:%M}-{end:%H:%M}"
        self.world.configure(**self.settings)
        self.home.record("faulty", "broken", "It lost the table.")
        self.home.record("steady", between=self.start_and_kill)

    def start_and_kill(self):
        daemon = self.world.start()
        # The release lists every stored concern only while its daemon is there.
        with daemon.paused():
            self.concerns = self.world.json("status")["attention"]
            daemon.kill()

    def remove_every_cause(self):
        self.bad_registry.unlink()
        self.bad_log.rmdir()
        self.bad_root.unlink()
        self.world.run("promote", "trial", "--home", "copilot", "--yes")
        self.world.run("doctor", "--repair", "--yes")
        self.home.mark_refined("faulty")
        write_skill(self.home.skills, "invalid")
        shutil.rmtree(self.home.skills / "tax-forms")
        write_skill(self.home.skills, "pdf", PDF)
        self.api.script(lambda asked: use_skill("tide" if "Tide tables" in asked.prompt else "pdf"))
        self.sample.set_rules(*ISSUES)
        self.suites[1:] = [self.sample.table(name="mistyped", schedule="every 1d")]
        self.settings["agents"]["daily_runs"] = 4
        self.world.install_program("deliver", f"(cat; echo) >> {self.delivered}")
        del self.settings["notify"]["quiet_hours"]

    def add_eval_set(self, folder, query):
        (folder / "evals").mkdir()
        (folder / "evals/trigger-eval.json").write_text(json.dumps({"should_trigger": [query]}))

    def runs(self):
        """Of the agent, and of the suite."""
        sandboxes = {each.sandbox for each in self.api.requests}
        return len(sandboxes), len(self.suite_runs.read_text().splitlines())

    def suite_history(self):
        page = (self.sample.reports / "index.html").read_text()
        return re.findall(r"<td>(\d{4}-[^<]+)</td><td>(PASS|FAIL)</td>", page)

    def stored(self, query):
        """Only for the release's own database, whose layout is fixed."""
        with closing(sqlite3.connect(self.world.state / "state.db")) as database:
            return database.execute(query).fetchall()

    def shown(self):
        world = self.world
        status = world.json("status")
        # Later releases know more agents.
        status["homes"] = [home for home in status["homes"] if home["exists"]]
        return {
            "status": {key: status[key] for key in ("homes", "workspaces", "feedback_files")},
            "evaluate": world.json("evaluate", "--home", "copilot"),
            "suites": [
                each for each in world.json("suite", "list", status=2) if each["name"] == "sync"
            ],
        }


@pytest.fixture
def user(world, api):
    """The release has written the state, and the world runs this source again."""
    current, world.command = world.command, install_release(world.root / "release").command
    user = User(world, api)
    user.start_well()
    user.run_into_trouble()
    user.stop_in_the_middle()

    assert {shelf for (shelf,) in user.stored("SELECT shelf FROM documents")} == SHELVES
    assert user.stored("SELECT skill FROM events")
    assert user.runs() == (2, 2)
    keys = [key for (key,) in user.stored("SELECT name FROM documents WHERE shelf = 'concern'")]
    assert [each for each in TOPICS if not any(key.startswith(each) for key in keys)] == []
    assert len(user.concerns) == len(keys)
    assert [each["skill"] for each in user.concerns if each["snoozed_until"]] == ["trial"]
    assert {"promote", "refine"} <= {each["kind"] for each in user.concerns}
    [user.held_back] = [json.loads(body) for (body,) in user.stored("SELECT body FROM outbox")]
    user.shown_by_release = user.shown()

    world.command = current
    return user


def with_keys_of(old, new):
    """`new` without the JSON keys that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: with_keys_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(with_keys_of, old, new))
    return new


def assert_shows_the_same(user):
    def in_order(concerns):
        return sorted(concerns, key=lambda each: (each["kind"], each["title"]))

    assert with_keys_of(user.shown_by_release, user.shown()) == user.shown_by_release
    before = in_order(map(in_new_words, user.concerns))
    now = in_order(user.world.json("status")["attention"])
    assert [each["title"] for each in now] == [each["title"] for each in before]
    for old, new in zip(before, now, strict=True):
        # A finding may now go on to name the agent that it concerns.
        assert new["reason"].startswith(old["reason"])
        # The command now names one copy or offers `fix`, and a skill's concerns name its report.
        kept = ("kind", "severity", "skill", "snoozed_until")
        assert [new[key] for key in kept] == [old[key] for key in kept]


def in_new_words(concern):
    """A new release checks each skill again, and words two titles more exactly."""
    title = concern["title"]
    if title == "invalid: checks found 1 error":
        title = "invalid: an agent cannot load it"
    if concern["kind"] == "trigger" and concern["command"].endswith("--heuristic"):
        title += " (an estimate)"
    return concern | {"title": title}


def assert_all_closes(user):
    user.remove_every_cause()
    user.catch_up()

    assert user.world.json("status")["attention"] == []
    assert [each["id"] for each in json_lines(user.delivered)].count(user.held_back["id"]) == 1
    assert user.runs() == (4, 3)


@pytest.mark.slow
def test_it_opens_whole_and_nothing_is_told_or_run_again(world, user):
    told = world.notifications()
    assert_shows_the_same(user)
    shutil.rmtree(world.reports / "skills")
    history = user.suite_history()
    assert [verdict for _, verdict in history] == ["FAIL", "PASS"]
    (user.sample.reports / "index.html").unlink()

    user.catch_up()

    assert world.notifications() == told
    assert user.runs() == (2, 2)
    assert_shows_the_same(user)
    assert world.report("pdf").count("0 of 1 passed") == 2
    assert "| Runs | 2 |" in world.report("steady")
    assert user.suite_history() == history
    assert_all_closes(user)


@pytest.mark.slow
def test_concerns_whose_causes_went_before_the_first_start_are_closed(user):
    assert_all_closes(user)


@pytest.mark.slow
def test_task_evals_added_after_the_upgrade_spend_no_agent_run(world, user):
    user.settings["triggers"]["agent_skills"] = ["pdf"]
    user.settings["agents"]["daily_runs"] = 3
    user.catch_up()

    tasks = {"evals": [{"id": 1, "prompt": "Merge them", "expected_output": "One file"}]}
    (world.home.skills / "pdf/evals/evals.json").write_text(json.dumps(tasks))
    user.catch_up()

    assert user.runs() == (2, 2)


def command_of(release, world, monkeypatch):
    monkeypatch.setattr(copies, "RELEASE", release)
    return install_release(world.root / "release").command


@pytest.mark.slow
def test_the_second_releases_agent_runs_are_not_spent_again(world, api, monkeypatch):
    current, world.command = world.command, command_of(SECOND_RELEASE, world, monkeypatch)
    user = User(world, api)
    user.start_well()
    user.run_into_trouble()
    told, runs = world.notifications(), user.runs()
    assert runs == (2, 2)
    world.command = current

    user.catch_up()

    assert (world.notifications(), user.runs()) == (told, runs)
    # The damaged registry makes it exit 2.
    assert views.health(world, status=2)[world.home.skills / "pdf"] == "attention"


class Library:
    """Skills with every kind of past that needs no agent CLI, under the folder `root`."""

    def __init__(self, root):
        user = root / "user"
        self.skills = user / ".copilot/skills"
        self.app, self.site = user / "app", user / "site"
        self.tried, self.untried = (
            each / ".github/skills/deploy" for each in (self.app, self.site)
        )
        self.unclaimed = [each / ".github/skills/lint" for each in (self.app, self.site)]
        self.market = user / "market"
        self.plugin_skill = self.market / "tools/skills/charts"
        self.delivered = root / "delivered.jsonl"
        self.suite_runs = root / "suite-runs"

    def write_with(self, world, is_second_release):
        """Leaves all concerns open, and the last notification held for quiet hours."""
        home, sample = world.home, SampleSuite(world)
        self._add_skills(world)
        sample.skill = sample.skill.rename(self.skills / "sync")
        counted = ["sh", "-c", f"echo run >> {self.suite_runs}; echo PASS: counted"]
        suite = sample.table(on_change=True, isolation="folder", unit_tests=counted)
        suite |= {"fixtures": sample.fixtures, "ground_truths": sample.truths}
        notify = {"desktop": False, "command": ["sh", "-c", f"(cat; echo) >> {self.delivered}"]}
        settings = {"watch": {"workspaces": [self.app, self.site]}, "notify": notify}
        world.configure(**settings, suite=[suite])
        world.run("run", "--once")

        for _ in range(3):
            home.record("harmed")
        views.edit(self.skills / "harmed", "Guess.")
        world.run("run", "--once")

        for _ in range(3):
            home.record("harmed", "broken", "It guessed.")
        views.use(world, self.tried, self.app, times=2)
        views.use(world, self.skills / "steady", times=3)
        home.record("steady")
        for name in ("deploy", "promoted") * 2:
            world.run("record", name, "--workspace", self.app, "--home", "copilot", "--verdict=ok")
        world.run("promote", "promoted", "--home", "copilot", "--yes")
        home.record("lint")
        home.record("snoozed", "broken")
        if is_second_release:
            world.run("record", "tools:charts", "--verdict", "broken")
        write_skill(self.skills, "invalid", views.INVALID)
        write_skill(self.skills, "tax-forms", TAX_FORMS)
        sample.set_rules("addItem")
        world.run("run", "--once")
        world.run("snooze", "snoozed", "--home", "copilot", "--hours", "10000")

        start, end = (datetime.now().astimezone() + timedelta(hours=each) for each in (-2, 2))
        quiet = notify | {"quiet_hours": f"{start:%H:%M}-{end:%H:%M}"}
        world.configure(**settings | {"notify": quiet}, suite=[suite])
        home.record("held", "broken")
        world.run("run", "--once")
        world.configure(**settings, suite=[suite])

    def _add_skills(self, world):
        for name in ("harmed", "steady", "invalid"):
            write_skill(self.skills, name, f"Handles {name} things. Use when asked to.")
            world.home.register(name, "local")
        trigger_set = write_skill(self.skills, "pdf", PDF) / "evals/trigger-eval.json"
        _write_json(trigger_set, {"should_trigger": ["Fill in the tax form in this PDF"]})
        for project in (self.app, self.site):
            (project / ".git").mkdir(parents=True)
            views.project_skill(project, "deploy")
            views.project_skill(project, "lint")
        for name in ("promoted", "snoozed", "held"):
            views.project_skill(self.app, name)
        for name in ("lint", "snoozed", "held"):
            world.home.register(name)
        self._add_plugin(world.user / ".claude")

    def _add_plugin(self, home):
        write_skill(self.plugin_skill.parent, "charts", "Draws charts. Use when asked for one.")
        plugins = [{"name": "tools", "source": "./tools"}]
        _write_json(
            self.market / ".claude-plugin/marketplace.json",
            {"name": "local", "owner": {"name": "local"}, "plugins": plugins},
        )
        _write_json(self.market / "tools/.claude-plugin/plugin.json", {"name": "tools"})
        known = {
            "source": {"source": "directory", "path": str(self.market)},
            "installLocation": str(self.market),
            "lastUpdated": "2026-01-01T00:00:00.000Z",
        }
        _write_json(home / "plugins/known_marketplaces.json", {"local": known})
        _write_json(home / "settings.json", {"enabledPlugins": {"tools@local": True}})

    def assert_whole(self, world, is_second_release):
        """Checks only what does not fade with time, so that it holds for the dump too."""
        listed = views.health(world)
        expected = {
            **{self.skills / name: "attention" for name in ("harmed", "pdf", "sync")},
            **{self.skills / name: "healthy" for name in ("steady", "promoted")},
            **{self.app / ".github/skills" / name: "attention" for name in ("snoozed", "held")},
            self.skills / "invalid": "broken",
            self.plugin_skill: "attention" if is_second_release else "unknown",
        }
        assert {path: listed.get(path) for path in expected} == expected
        concerns = {(each["kind"], each["skill"]) for each in world.json("status")["attention"]}
        assert concerns >= {
            *(("refine", name) for name in ("harmed", "snoozed", "held")),
            *(("check", "invalid"), ("trigger", "pdf"), ("suite", "sync")),
        }
        used = {row["path"]: row["uses"] for row in world.json("usage", "--days", "3650")}
        folders = (self.skills / "steady", self.tried, self.untried)
        assert [used[str(each)] for each in folders] == [3, 2, 0]
        if is_second_release:
            edited, first = world.json("history", self.skills / "harmed")
            assert (edited["verdicts"]["broken"], first["verdicts"]["ok"]) == (3, 3)
            assert edited["worse_than"] == first["version"]
            assert "+Guess." in world.run("diff", self.skills / "harmed").stdout

    def assert_verdicts_found_their_copies(self, world, is_second_release):
        counts = views.verdict_counts(world)
        expected = {
            self.skills / "harmed": (3, 3),
            self.skills / "steady": (1, 0),
            self.skills / "promoted": (2, 0),
            self.plugin_skill: (0, int(is_second_release)),
            self.tried: (2, 0),
            **dict.fromkeys([self.untried, *self.unclaimed], (0, 0)),
        }
        assert {path: counts.get(path) for path in expected} == expected
        assert len(world.home.entry("lint")["feedback_history"]) == 1
        assert [each["command"] for each in views.todo(world) if not each["path"]] == [REVIEW]


def _write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def news_since(told, world):
    """Returns the titles of new notifications, leaving out one question about `lint`."""
    news = world.notifications()[len(told) :]
    questions = [each for each in news if REVIEW in each["body"]]
    return [each["title"] for each in news if each not in questions[:1]]


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize("opened_by", ["daemon", "commands"])
@pytest.mark.parametrize("release", [FIRST_RELEASE, SECOND_RELEASE], ids=lambda each: each[:7])
def test_a_whole_library_opens_and_nothing_is_told_twice(world, monkeypatch, release, opened_by):
    library, is_second_release = Library(world.root), release != FIRST_RELEASE
    current, world.command = world.command, command_of(release, world, monkeypatch)
    library.write_with(world, is_second_release)
    told, suite_runs = world.notifications(), library.suite_runs.read_text()
    assert told[-1]["skill"] == "held"
    assert json_lines(library.delivered) == told[:-1]
    assert len(world.notifications("edit")) == is_second_release
    world.command = current

    if opened_by == "commands":
        library.assert_whole(world, is_second_release)
        assert world.notifications() == told
    else:
        daemon = world.start()
        wait_for(lambda: told[-1]["id"] in library.delivered.read_text())
        library.assert_whole(world, is_second_release)
        daemon.stop()
    world.run("run", "--once")

    # The first release read no transcripts, so their first reading is news.
    first_reading = [] if is_second_release else ["Your agents' history has been read"]
    assert news_since(told, world) == first_reading
    delivered = [each["id"] for each in json_lines(library.delivered)]
    assert sorted(delivered) == sorted(each["id"] for each in world.notifications())
    assert library.suite_runs.read_text() == suite_runs
    snoozed = [each for each in world.json("status")["attention"] if each["snoozed_until"]]
    assert [each["skill"] for each in snoozed] == ["snoozed"]
    library.assert_whole(world, is_second_release)
    library.assert_verdicts_found_their_copies(world, is_second_release)


@pytest.mark.slow
def test_the_dump_of_the_second_release_opens_whole(world):
    """The dump is what `Library.write_with` left in /mnt. Never make it anew."""
    require("bwrap")
    with tarfile.open(CASES / "state-2.tar.gz") as dump:
        dump.extractall(world.root, filter="data")
    # The state names its folders, in file names and checksums too, so they must be where they were.
    mounted = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--bind",
        world.root,
        "/mnt",
        "--chdir",
        "/mnt/user",
    ]
    world.command = [*map(str, mounted), *world.command]
    world.env["HOME"] = "/mnt/user"
    library, told = Library(Path("/mnt")), world.notifications()

    library.assert_whole(world, is_second_release=True)
    world.run("run", "--once")

    # A digest may be due by now, and it is no repetition.
    digests = {each["title"] for each in world.notifications("digest")}
    assert set(news_since(told, world)) <= digests
    library.assert_whole(world, is_second_release=True)
    library.assert_verdicts_found_their_copies(world, is_second_release=True)
