"""`disable` and `enable`, and the step that `status` offers for a listing over its budget."""

import json
import shlex
import subprocess

import pytest

from skillwarden.daemon.cli import changing
from skillwarden.daemon.services.usage import unused
from skillwarden.handlers.agents.registry import AGENTS
from skillwarden.handlers.usage.unused import UnusedRanking, UnusedSkill
from support.agents import ALL_AGENTS
from support.homes import write_skill
from support.plugins import install_kit

FILES = {"codex": "config.toml", "opencode": "opencode.jsonc"}
TEXTS = {
    "claude": '{\r\n\t"skillOverrides": {},\r\n\t"model": "x"\r\n}',
    "codex": '# mine\nmodel = "x" # why\n\n[skills]\nmax_context_tokens = 9000\n',
    "copilot": '\ufeff// mine\n{"disabledSkills": [], "theme": "dark",}\n',
    "gemini": '{\n    "skills": {"disabled": ["old"]} // why\n}\n',
    "opencode": '{\n  /* mine */\n  "permission": {\n    "skill": {"*": "ask"}\n  }\n}\n',
}


@pytest.fixture
def run(commands):
    def run(*arguments):
        output = commands.run(*map(str, arguments), "--json")
        return json.JSONDecoder().raw_decode(output, min(map(f"{output}[{{".index, "[{")))[0]

    return run


def cause(run, skill, agent):
    (row,) = [each for each in run("list") if each["path"] == str(skill)]
    return row["agents"][agent]["cause"]


def settings_of(agent):
    return AGENTS[agent].usual_home() / FILES.get(agent, "settings.json")


def personal(agent, name="pdf", *description):
    return write_skill(AGENTS[agent].usual_home() / "skills", name, *description)


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


@pytest.mark.parametrize("has_file", [True, False])
@pytest.mark.parametrize("agent", ALL_AGENTS)
def test_enable_gives_back_what_disable_found(run, agent, has_file):
    skill, home = personal(agent), AGENTS[agent].usual_home()
    if has_file:
        settings_of(agent).write_bytes(TEXTS[agent].encode())
    before = files_in(home)
    assert run("disable", "pdf", "--dry-run")["change"] is None
    assert files_in(home) == before

    off = run("disable", "pdf", "--yes")
    assert list(off) == ["change", "switched", "left", "tokens_saved"]
    ((file,),) = [files_in(home).items() - before.items()]
    assert off["switched"] == [
        {"name": "pdf", "path": str(skill), "agent": agent, "file": str(file[0])}
    ]
    assert cause(run, skill, agent) == "disabled"
    assert run("disable", "pdf", "--yes") == {
        "change": None,
        "switched": [],
        "left": [],
        "tokens_saved": 0,
    }

    assert run("enable", "pdf", "--yes")["tokens_saved"] == -off["tokens_saved"] < 0
    assert files_in(home) == before


def test_a_skill_that_the_person_can_still_call_is_not_off(run):
    skill = personal("claude") / "SKILL.md"
    skill.write_text(skill.read_text() + "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n")
    settings_of("claude").write_text('{"skillOverrides": {"pdf": "user-invocable-only"}}')
    assert [each["name"] for each in run("status")["todo"]] == ["pdf"]

    assert run("disable", "pdf", "--yes")["tokens_saved"] == 0

    assert json.loads(settings_of("claude").read_text()) == {"skillOverrides": {"pdf": "off"}}
    assert run("status")["todo"] == []


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "gemini"])
def test_the_offered_command_switches_a_skill_on_again(run, agent):
    skill = personal(agent)
    run("disable", "pdf", "--yes")
    [row] = run("list")

    run(*shlex.split(row["agents"][agent]["fix"].split("`")[1])[1:], "--yes")

    assert cause(run, skill, agent) is None


@pytest.mark.parametrize("agent", ALL_AGENTS)
def test_a_projects_skill_goes_off_there_alone(run, world, monkeypatch, agent):
    AGENTS[agent].usual_home().mkdir(parents=True)
    projects = [world.project, world.root / "other"]
    one, other = (
        write_skill(p / AGENTS[agent].project_folders[0] / "skills", "pdf") for p in projects
    )
    git(world.project, "init", "-q")
    before = files_in(world.project)
    monkeypatch.chdir(world.project)

    run("disable", "pdf", "--yes")

    assert cause(run, one, agent) == "disabled"
    assert "settings.local.json" not in git(world.project, "status", "--porcelain", "-uall")
    monkeypatch.chdir(projects[1])
    assert cause(run, other, agent) is None
    run("enable", one, "--yes")
    assert files_in(world.project) == before


def test_a_project_can_keep_a_skill_whose_name_is_off_for_the_user(run, world, monkeypatch):
    personal("claude", "other")
    settings_of("claude").write_text(text := '{"skillOverrides": {"pdf": "off"}}')
    skill = write_skill(world.project / ".claude/skills", "pdf")
    monkeypatch.chdir(world.project)

    run("enable", "pdf", "--yes")

    assert cause(run, skill, "claude") is None
    assert settings_of("claude").read_text() == text


@pytest.mark.parametrize("agent", ["copilot", "gemini", "opencode"])
def test_a_switch_that_would_hit_a_namesake_is_left(run, world, agent):
    own, _ = personal(agent), personal(agent, "csv")
    local = write_skill(world.project / ".agents/skills", "pdf", "Another skill.")
    world.configure(watch={"workspaces": [world.project]})

    result = run("disable", own, "csv", "--yes")

    assert [each["name"] for each in result["switched"]] == ["csv"]
    assert str(local) in result["left"][0]["why"]
    assert run("disable", own, local, "--yes")["left"] == []


def test_one_name_takes_each_agents_copy(run, world):
    for agent in ("claude", "codex", "copilot"):
        personal(agent)
        install_kit(agent, world.user, ["a", "b"])

    result = run("disable", "pdf", "kit:a", "--yes")

    assert len(result["switched"]) == 5
    assert [(each["name"], each["agent"]) for each in result["left"]] == [("kit:a", "claude")]
    assert "kit:b" in result["left"][0]["why"]


@pytest.mark.parametrize(
    "part", [None, "hooks/hooks.json", ".mcp.json", ".claude-plugin/plugin.json"]
)
def test_a_whole_plugin_goes_only_if_nothing_else_goes_with_it(run, world, part):
    folder = install_kit("claude", world.user, ["a", "b"])
    if part:
        (folder / part).parent.mkdir(exist_ok=True)
        (folder / part).write_text('{"name": "kit", "mcpServers": {"db": {}}}')

    result = run("disable", "kit", "--yes")

    assert (len(result["switched"]), len(result["left"])) == ((0, 2) if part else (2, 0))


def test_opencodes_one_word_goes_on_holding_for_other_skills(run):
    personal("opencode")
    settings_of("opencode").write_text('{"permission": {"skill": "ask"}}')

    run("disable", "pdf", "--yes")

    assert (
        settings_of("opencode").read_text()
        == '{"permission": {"skill": {"*": "ask", "pdf": "deny"}}}'
    )


def test_a_broken_skill_that_is_off_everywhere_asks_for_nothing(run, world):
    for agent in ALL_AGENTS[1:]:
        AGENTS[agent].usual_home().mkdir(parents=True)
    (write_skill(world.user / ".agents/skills", "pdf") / "SKILL.md").write_text("No frontmatter.")
    assert [each["name"] for each in run("status")["todo"]] == ["pdf"]

    run("disable", "pdf", "--yes")

    assert run("status")["todo"] == []


@pytest.mark.parametrize("command", ["disable", "enable"])
@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("claude", "{} // a comment"),
        ("claude", '{"skillOverrides": {"csv": "never"}}'),
        ("codex", "[skills"),
        ("copilot", '{"disabledSkills": ["pdf"'),
    ],
)
def test_a_broken_settings_file_stops_the_whole_change(commands, agent, text, command):
    personal(agent), personal("gemini", "csv")
    settings_of(agent).write_text(text)

    assert settings_of(agent).name in commands.run(command, "csv", "pdf", "--yes", status=2)
    assert settings_of(agent).read_text() == text
    assert not settings_of("gemini").exists()


def test_nothing_is_written_unasked_or_over_an_edit_or_a_read_only_file(commands, monkeypatch):
    personal("claude")
    file = settings_of("claude")
    commands.run("disable", "pdf", status=2)
    assert not file.exists()

    monkeypatch.setattr(changing, "confirm", lambda *_, **__: file.write_text("{}"))
    assert "changed in the meantime" in commands.run("disable", "pdf", status=2)
    file.chmod(0o444)
    assert "read-only" in commands.run("disable", "pdf", "--yes", status=2)
    assert file.read_text() == "{}"


@pytest.mark.parametrize(
    ("agent", "count", "idle", "options", "taken"),
    [
        (
            "claude",
            26,
            10,
            ["disable", "--unused", "--to-fit", "--agent", "claude", "--name-only"],
            3,
        ),
        ("copilot", 16, 10, ["disable", "--unused", "--to-fit", "--agent", "copilot"], 4),
        ("claude", 26, 0, ["list", "--agent", "claude"], 0),
    ],
)
def test_status_offers_the_smallest_step(
    run, commands, monkeypatch, agent, count, idle, options, taken
):
    for number in range(count):
        personal(
            agent, f"skill-{number:02}", f"Use when asked for thing {number}. ".ljust(1000, "x")
        )

    def rank(skills, *_):
        return UnusedRanking([UnusedSkill(s, [agent], 0, 30, 9) for s in skills[:idle]], {}, 14, {})

    def steps():
        todo = run("status", "--all")["todo"]
        return [shlex.split(each["command"])[1:] for each in todo if each["name"] is None]

    monkeypatch.setattr(unused, "rank_unused", rank)
    assert steps() == [options]

    if idle:
        assert len(run(*options, "--yes")["switched"]) == taken
        assert steps() == []
    else:
        assert "disable --agent claude --name-only" in " ".join(commands.run(*options).split())


def crowd(count=45):
    for number in range(count):
        personal("claude", f"skill-{number:02}", f"Use for thing {number}. ".ljust(1000, "x"))


def test_broken_settings_come_before_the_listing_and_doctor_names_them(run, commands):
    crowd()
    settings_of("claude").write_text('{"model": "x",}')

    first, second = run("status")["todo"][:2]
    diagnoses = json.loads(commands.run("doctor", "--json", status=1))

    assert first["reason"].startswith("~/.claude/settings.json cannot be read. Correct this")
    assert first["reason"].endswith(".")
    assert (first["command"], second["command"]) == (
        "skillwarden doctor",
        "skillwarden list --agent claude",
    )
    [fault] = [each for each in diagnoses if each["area"] == "settings"]
    assert fault["status"] == "error"
    assert "~/.claude/settings.json" in fault["message"]


def flowed(commands, *arguments, **how):
    return " ".join(commands.run(*arguments, **how).split())


def test_switching_tells_how_many_descriptions_come_back(run, commands):
    def dropped():
        rows = run("list")
        return {row["name"] for row in rows if row["agents"]["claude"]["description"] == "dropped"}

    crowd()
    before, names = dropped(), ["skill-00", "skill-01", "skill-02"]

    shown = flowed(commands, "disable", *names, "--name-only", "--yes")

    after = dropped()
    gain = len(before - after - set(names))
    assert f"{gain} skills get their descriptions back." in shown
    assert f"no room for {len(after)} whole descriptions" in shown
    assert "by name alone. `skillwarden enable skill-00 " in flowed(commands, "list", "skill-00")
    assert f"{gain} other skills lose" in flowed(commands, "enable", *names, "--yes")


def test_a_crowded_listing_is_told_first_and_by_the_test_of_a_skill_that_loses(run, commands):
    crowd()
    name = next(r["name"] for r in run("list") if r["agents"]["claude"]["description"] == "dropped")

    opening = commands.run("list", "--agent", "claude").partition("\n\n")[0]
    tested = flowed(commands, "trigger", "--heuristic", name, "--query", name, status=(0, 1))

    assert len(opening.splitlines()) < 8
    assert "--name-only" in opening
    assert "skillListingBudgetFraction" in opening
    assert f"The description of {name} is left out" in tested
