"""Paths and tasks that a project's skill names, and that the project has lost."""

import json
import shutil

import pytest

from skillwarden.handlers.checks.contents import Lookups
from skillwarden.handlers.checks.placement import Placement
from skillwarden.handlers.checks.project.tree import tree_at
from skillwarden.handlers.checks.rule import SkillSource
from skillwarden.handlers.checks.rules.stale import stale_path, stale_task
from support.checks import check_skill
from support.projects import SKILL, Project

OLD, NEW = "src/http/routes.ts", "src/api/routes.ts"
FILES = {OLD: "export const routes = [];\n", "src/server.ts": "export const port = 1;\n"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def findings(project, lookups=None, package=""):
    tree_at.cache_clear()
    root = project.root / package
    found = check_skill((root / SKILL).parent, "default", lookups, Placement(project=root))
    return [each for each in found.findings if each.severity != "info"]


def said(project, lookups=None, package=""):
    return [each.message for each in findings(project, lookups, package)]


def memory_of(project):
    lookups = Lookups()
    assert findings(project, lookups) == []
    return Lookups(lookups.resolved)


def mended(project):
    """Returns the skill's body with every hit's replacement in its span."""
    tree_at.cache_clear()
    page = project.root / SKILL
    skill = SkillSource(page.parent, "default", None, Placement(project=project.root))
    lines = page.read_text().splitlines()
    for hit in (*stale_path.check(skill), *stale_task.check(skill)):
        line, (start, end) = lines[hit.line - 1], hit.span
        lines[hit.line - 1] = line[:start] + hit.values["replacement"] + line[end:]
    return "\n".join(lines[4:])


def package(name="app", **scripts):
    return json.dumps({"name": name, "scripts": scripts}, indent=1)


@pytest.mark.parametrize(
    "body",
    [
        "Edit `src/http/routes.ts`.",
        "Edit src/http/routes.ts.",
        "- **src/http/routes.ts**: the routes",
        "Edit `./src/http/routes.ts:12`.",
        "Edit `http/routes.ts`.",
        "Read @src/http/routes.ts first.",
        "Never edit `src/http/routes.ts`.",
        "Create the route in `src/http/routes.ts`.",
        "See [the routes](../../../src/http/routes.ts#L3).",
        "Look in `src/http/`.",
        "```sh\nnode ${CLAUDE_PROJECT_DIR}/src/http/routes.ts\n```",
        "ルートは`src/http/routes.ts`にあります。",
    ],
)
def test_a_moved_path_gives_one_finding_with_its_replacement(project, body):
    project.commit({**FILES, SKILL: body})
    project.move("src/http", "src/api")
    project.commit()

    [finding] = findings(project)

    assert (finding.code, finding.needs_attention, finding.is_urgent) == ("STALE_PATH", True, False)
    assert "was moved to src/api" in finding.message
    assert mended(project) == body.replace("http", "api")


@pytest.mark.parametrize("how", ["staged", "unstaged", "twice"])
def test_a_move_is_followed_before_a_commit_and_through_several(project, how):
    project.commit({**FILES, SKILL: f"Edit `{OLD}`."})
    if how == "unstaged":
        (project.root / OLD).rename(project.root / "src/urls.ts")
    else:
        project.move(OLD, NEW)
        if how == "twice":
            project.commit()
        project.move(NEW, "src/urls.ts")

    assert said(project) == [f"{OLD} was moved to src/urls.ts."]


@pytest.mark.parametrize(
    "body",
    [
        "The routes were formerly in `src/http/routes.ts`.",
        "Name it as you like, for example `src/http/routes.ts`.",
        "Write a summary to `src/http/summary.md`.",
        "Create `src/http/plan.md`.\nThen follow `src/http/plan.md`.",
        "Keep routes in one place, and never in\n`src/http/routes.ts`.",
        "If `src/http/local.ts` exists, read it.",
        "Edit `src/http/<name>.ts`, `src/http/*.ts` and `src/http/my-route.ts`.",
        "Edit `routes.ts`, and/or https://example.com/src/http/routes.ts.",
        "```ts\n// src/http/users.ts\n```",
        "Run `node dist/http/main.js`.",
        "Edit `src/http/a.ts`, `src/http/b.ts` and `src/http/c.ts` over there.",
    ],
)
def test_a_path_that_need_not_exist_is_no_finding(project, body):
    project.commit({**FILES, "src/http/index.ts": "", "dist/http/main.js": "x"})
    project.commit({OLD: None, "dist/http/main.js": None, ".gitignore": "dist/\n"})
    project.commit({SKILL: body})

    assert said(project) == []


@pytest.mark.parametrize("kind", ["shallow", "no repository", "no git"])
def test_a_twin_is_named_where_there_is_no_history(project, tmp_path, monkeypatch, kind):
    project.commit({**FILES, SKILL: f"Edit `{OLD}`."})
    project.move("src/http", "src/api")
    project.commit()
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "clone")
    if kind == "no repository":
        shutil.rmtree(tmp_path / "clone/.git")
    elif kind == "no git":
        monkeypatch.setenv("PATH", str(tmp_path))

    assert said(Project(tmp_path / "clone")) == [f"{OLD} is not in the project, but {NEW} is."]


def test_a_sparse_checkout_lacks_nothing(project):
    project.commit({**FILES, SKILL: f"Edit `{OLD}`."})
    memory = memory_of(project)
    project.git("sparse-checkout", "set", ".claude")

    assert said(project, memory) == []


def test_a_packages_skill_names_paths_from_the_package_and_from_the_top(project):
    body = f"Edit `{OLD}` and `docs/api.md`, and run `npm run lint`."
    files = {f"web/{name}": text for name, text in {**FILES, SKILL: body}.items()}
    project.commit({**files, "docs/api.md": "# API", "web/package.json": package(lint="x")})
    assert said(project, package="web") == []

    project.move("web/src/http", "web/src/api")

    [finding] = findings(project, package="web")
    assert finding.fix == f"Write {NEW}."


def test_a_sibling_skill_is_followed_by_its_path(project):
    other = "---\nname: other\ndescription: Does the rest.\n---\nA long body.\n"
    project.commit({SKILL: "See [it](../a/SKILL.md).", ".claude/skills/a/SKILL.md": other})
    project.move(".claude/skills/a", ".claude/skills/b")

    assert len(findings(project)) == 1
    assert mended(project) == "See [it](../b/SKILL.md)."


def test_a_skill_linked_from_elsewhere_has_its_own_files(project, tmp_path):
    shared = Project(tmp_path / "shared")
    shared.write({SKILL: "Run `sh scripts/a.sh`.", ".claude/skills/ship/scripts/a.sh": "true\n"})
    project.commit({"scripts/b.sh": "", ".claude/skills/.keep": ""})
    (project.root / SKILL).parent.symlink_to((shared.root / SKILL).parent)

    assert said(project) == []


@pytest.mark.parametrize(
    ("body", "is_stale"),
    [
        ("```sh\npython gen.py\n```", True),
        ("Generate the types with `gen.py`.", True),
        ("Save the script as `gen.py`.", False),
        ("Run `make.py` (formerly `gen.py`).", False),
    ],
)
def test_a_file_that_was_seen_is_missed_if_the_skill_needs_it(project, body, is_stale):
    project.commit({"gen.py": "print()\n", SKILL: body})
    memory = memory_of(project)
    project.commit({"gen.py": None})

    assert said(project, memory) == ["gen.py is not in the project."] * is_stale


def test_the_memory_needs_no_git_and_no_likely_wording(project):
    project.write({"notes.md": "x", "dist/a.js": "", SKILL: "Read, e.g., `notes.md`, `dist/a.js`."})
    memory = memory_of(project)
    project.write({"notes.md": None, "dist/a.js": None})

    assert said(project) == []
    [finding] = findings(project, memory)
    assert (finding.message, finding.is_urgent) == ("notes.md is not in the project.", True)

    project.write({SKILL: "The old `notes.md` is gone."})
    assert said(project, Lookups(memory.resolved)) == []


@pytest.mark.parametrize(
    ("command", "manifest", "text"),
    [
        *(
            (command, "package.json", package(lint="x", old="tsc"))
            for command in ("npm run old", "pnpm old", "yarn -s old", "bun run old -- --watch")
        ),
        *(
            (command, "web/package.json", package("@a/web", old="tsc"))
            for command in (
                *("npm run old -w web", "pnpm --filter @a/web old", "cd web && yarn old"),
                "yarn workspace @a/web run old",
            )
        ),
        ("CI=1 make -j2 lint old", "Makefile", "X := 1\nlint:\n\tx\nold: lint\n\ttsc\n"),
        ("make -C web old", "web/Makefile", "old:\n\ttsc\n"),
        ("just old fast", "justfile", "[group('a')]\nold mode='a':\n  tsc\n"),
    ],
)
def test_a_renamed_task_is_named_with_its_replacement(project, command, manifest, text):
    body = f"```sh\n{command}\n```"
    project.commit({"package.json": package(), manifest: text, SKILL: body})
    assert said(project) == []

    project.write({manifest: text.replace("old", "new")})
    assert mended(project) == body.replace("old", "new")
    project.commit()
    assert said(project) == [f"The task 'old' in {manifest} was renamed to 'new'."]


@pytest.mark.parametrize(
    "command",
    [
        *("npm install", "npm run <script>", "npm run gone --if-present", "npm run bundle"),
        *("pnpm vitest", "yarn add gone", "bun test", "bun run src/a.ts", "make docs", "make a-b"),
        *("cd ../other && npm run gone", "# make sure", "pnpm -r run bundle"),
        "npm run test:coverage",
    ],
)
def test_a_command_that_may_well_run_is_no_finding(project, command):
    project.commit(
        {
            "package.json": package(lint="x"),
            "web/package.json": package(bundle="x"),
            "Makefile": "include more.mk\na-%:\n\tx\n",
            "more.mk": "docs:\n\tx\n",
            SKILL: f"Just make sure.\n```sh\nnpm run lint\n{command}\n```",
        }
    )

    assert said(project) == []


def test_a_file_that_the_skill_now_installs_is_not_stale(project):
    project.commit({**FILES, SKILL: f"If `{OLD}` exists, stop."})
    project.commit({OLD: None, SKILL.replace("SKILL.md", "routes.ts"): FILES[OLD]})

    assert said(project) == []


def test_a_task_without_history_is_matched_to_its_twin(project):
    project.write({"package.json": package(**{"e2e:test": "x"}), SKILL: "Run `npm run test:e2e`."})

    assert said(project) == ["package.json has no task 'test:e2e', but it has 'e2e:test'."]


def test_a_makefile_in_another_encoding_has_lost_nothing(project):
    project.commit({"Makefile": "db-seed:\n\tx\n", SKILL: "Run `make db-seed`."})
    (project.root / "Makefile").write_bytes("# By René\ndb-seed:\n\tx\n".encode("latin-1"))

    assert said(project) == []


def test_a_manifest_that_does_not_parse_has_lost_nothing(project):
    project.commit({"package.json": package(lint="x"), SKILL: "Run `npm run lint`."})
    memory = memory_of(project)
    project.write({"package.json": "{"})

    assert said(project, memory) == []


def test_git_runs_none_of_the_repositorys_programs(project, tmp_path):
    body = f"Edit `{OLD}` and `src/server.ts`, and run `npm run lint`."
    project.commit({**FILES, "package.json": package(lint="x"), SKILL: body})
    project.commit({"package.json": package(), ".gitattributes": "* filter=a diff=a\n"})
    project.move(OLD, NEW)
    project.write({NEW: FILES[OLD] + "// more\n"})
    project.git("add", NEW)
    (project.root / "src/server.ts").rename(project.root / "src/main.ts")
    program = project.root / ".git/hooks/post-index-change"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    keys = "core.fsmonitor filter.a.clean filter.a.smudge diff.a.textconv diff.external core.pager"
    for key in keys.split():
        project.git("config", key, program)

    assert len(findings(project)) == 3
    assert not (tmp_path / "ran").exists()
