import json

import pytest

from support.homes import AgentHome, write_skill

SECRET = "ghp_" + "Zq8v3LmT0xKp7Rw2NcY5hB9dGs4Jf6Ae1UoX"


def codes(result):
    return {finding["code"] for each in result for finding in each["findings"]}


@pytest.fixture
def bad(world):
    write_skill(world.home.skills, "good")
    return write_skill(world.home.skills, "bad", "Use when: the colon is unquoted")


def test_an_error_is_shown_with_its_place_and_fix(world, bad):
    shown = world.run("check", status=1).stdout

    assert "error[FM_INVALID_YAML]" in shown
    assert "--> .copilot/skills/bad/SKILL.md:3\n3 | description: Use when: the colon" in shown
    assert "  = fix: " in shown
    assert "Checked 2 skills: 1 error" in shown
    assert "\x1b" not in shown


def test_a_repeated_warning_hides_no_error_and_status_names_what_its_command_shows(world):
    (world.user / ".codex").mkdir()
    folder = write_skill(world.user / ".agents/skills", "bad", "Use when: the colon is unquoted")
    with (folder / "SKILL.md").open("a") as page:
        page.writelines(f"\nRun `python3 ~/.claude/skills/gone/x{n}.py`.\n" for n in range(9))

    [todo] = world.json("status")["todo"]
    shown = world.run(*todo["command"].split()[1:], status=1).stdout

    assert shown.startswith(f"warning[{todo['reason'].split()[0]}]")
    assert "error[FM_INVALID_YAML]" in shown


def test_a_secret_comes_before_a_failure_to_load(world, bad):
    with (bad / "SKILL.md").open("a") as page:
        page.write(f"Use {SECRET}\n")

    assert "SEC_HARDCODED_CREDENTIAL" in world.json("status")["todo"][0]["reason"]


@pytest.mark.parametrize("linked", ["skills", "."])
def test_a_skills_folder_that_links_to_nothing_is_a_fault(world, bad, linked):
    folder = world.home.path / linked
    folder.rename(world.root / "elsewhere")
    folder.symlink_to(world.root / "gone")

    [todo] = world.json("status")["todo"]

    assert f"link to {world.root / 'gone'}" in todo["reason"]
    assert "no skill loads from it" in world.run(*todo["command"].split()[1:], status=(0, 1)).stdout


def test_status_offers_to_restore_a_skill_that_was_cut_to_nothing(world):
    page = write_skill(world.home.skills, "pdf") / "SKILL.md"
    whole = page.read_text()
    world.run("status")
    page.write_text("")

    [todo] = world.json("status")["todo"]
    world.run(*todo["command"].split()[1:], "--yes")

    assert (todo["health"], page.read_text()) == ("broken", whole)


def test_a_file_that_holds_its_own_name_is_no_link(world):
    (write_skill(world.home.skills, "pdf") / "notes.md").write_text("notes.md\n")

    assert "RUN_LINK_AS_TEXT" not in codes(world.json("check"))


def test_one_skill_by_name_or_path_and_the_strict_profile(world, bad):
    [good] = world.json("check", "--skill", "good")
    assert (good["name"], good["path"]) == ("good", str(world.home.skills / "good"))
    assert "FM_INVALID_YAML" in codes(world.json("check", "--path", bad / "SKILL.md", status=1))

    strict = world.json("check", "--skill", "good", "--profile", "strict")
    assert {"code": "META_NO_VERSION", "severity": "warning"}.items() <= strict[0]["findings"][
        0
    ].items()


def test_a_name_in_two_homes_needs_a_choice(world, bad):
    write_skill(AgentHome(world.user / ".claude").skills, "bad")

    assert "--path ~/.claude/skills/bad" in world.run("check", "--skill", "bad", status=2).stderr
    world.run("check", "--skill", "bad", "--home", "claude")


def test_finding_no_skill_is_no_pass(world):
    assert "No skill was found" in world.run("check", "--path", world.project, status=2).stderr
    assert "No skill was found" in world.run("check", status=2).stderr


def test_codes_can_be_ignored_for_all_skills_or_one(world, bad):
    world.configure(
        checks={"ignore": ["META_NO_VERSION"], "ignore_in": {"good": ["FM_INVALID_YAML"]}}
    )
    assert codes(world.json("check", status=1)) == {"FM_INVALID_YAML"}

    world.configure(checks={"ignore_in": {"bad": ["FM_INVALID_YAML"]}})
    assert "META_NO_VERSION" in codes(world.json("check"))

    world.configure(checks={"ignore": ["META_NO_VERSON"]})
    assert "Did you mean META_NO_VERSION?" in world.run("check", status=2).stderr


def test_sarif_names_files_from_the_current_folder(world, bad):
    [run] = json.loads(world.run("check", "--sarif", status=1).stdout)["runs"]

    [error] = [result for result in run["results"] if result["level"] == "error"]
    assert error["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".copilot/skills/bad/SKILL.md"},
        "region": {"startLine": 3},
    }
    assert error["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


def test_descriptions_that_together_overflow_a_listing_give_one_warning(world):
    for number in range(30):
        write_skill(world.home.skills, f"skill-{number}", "Use when asked. " + "Word " * 150)

    found = [f for each in world.json("check") for f in each["findings"] if "BUDGET" in f["code"]]

    assert [finding["severity"] for finding in found] == ["warning"]


def test_a_secret_is_never_printed_or_stored_whole(world):
    folder = write_skill(world.home.skills, "leaky")
    (folder / "run.sh").write_text(
        f'curl -H "Authorization: token {SECRET}" ../x https://a.example\n'
    )

    printed = [world.run("check", *options).stdout for options in ([], ["--json"], ["--sarif"])]
    printed.append(world.run("run", "--once").stderr)

    assert "high[SEC_HARDCODED_CREDENTIAL]" in printed[0]
    assert not any(SECRET in text for text in printed)
    stored = [path.read_bytes() for path in world.state.rglob("*") if path.is_file()]
    assert any(b"SEC_HARDCODED_CREDENTIAL" in content for content in stored)
    assert not any(SECRET.encode() in content for content in stored)


def test_a_library_large_enough_for_several_processes_keeps_its_order(world):
    names = [f"skill-{number:02}" for number in range(60)]
    for name in names:
        write_skill(world.home.skills, name, "Use when: broken" if name == names[37] else "Fine.")

    results = world.json("check", status=1)

    assert [each["name"] for each in results] == names
    assert [each["name"] for each in results if "FM_INVALID_YAML" in codes([each])] == [names[37]]


def test_an_agent_in_the_settings_must_be_a_supported_one(world, bad):
    world.configure(checks={"agents": ["copliot"]})

    assert "checks.agents: 'copliot'" in world.run("check", status=2).stderr
