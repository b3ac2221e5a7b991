"""trigger --heuristic and simulate."""

import shutil

import pytest

from support.homes import write_skill

TAX_FORMS = "Fills in the tax form in a PDF. Use when asked to fill in a tax form."


def offline(world, skill, *more, **options):
    return world.json("trigger", "--skill-path", skill, "--heuristic", *more, **options)


def test_a_trigger_set_that_passes(world, pdf):
    run = offline(world, pdf, "--eval-set", pdf / "evals/trigger-eval.json")

    assert (run["skill_name"], run["mode"]) == ("pdf", "heuristic")
    assert [(r["should_trigger"], r["triggered"], r["pass"]) for r in run["results"]] == [
        (True, True, True),
        (True, True, True),
        (False, False, True),
    ]
    counts = {"total": 3, "passed": 3, "failed": 0, "errors": 0}
    assert run["summary"] == counts | {"accuracy": 1, "precision": 1, "recall": 1}
    assert offline(world, pdf) == run


def test_a_miss_names_the_winner_and_a_word_to_add(world, pdf):
    write_skill(world.home.skills, "tax-forms", TAX_FORMS)

    shown = world.run("trigger", "--skill", "pdf", "--heuristic", status=1).stdout

    assert "FAIL  Fill in the tax form in this PDF\n      goes to tax-forms\n" in shown
    assert 'Mention "tax' in shown
    assert "2 of 3 passed: accuracy 66.7%, precision 100%, recall 50%." in shown
    assert "offline estimate" in shown


def test_one_query_with_and_without_an_expectation(world, pdf):
    [unjudged] = offline(world, pdf, "--query", "Rotate this PDF")["results"]
    [wrong] = offline(world, pdf, "--query", "Rotate this PDF", "--expected", "false", status=1)[
        "results"
    ]

    assert (unjudged["triggered"], unjudged["pass"]) == (True, None)
    assert wrong["pass"] is False
    assert "Do not use for" in wrong["hint"]


def test_a_copy_a_hidden_skill_and_a_broken_one_do_not_compete(world, pdf, tmp_path):
    skills = shutil.copytree(world.home.skills, tmp_path / "repository")
    pdf = skills / "pdf"
    copy = write_skill(skills, "a-copy")
    (copy / "SKILL.md").write_text(f"---\nname: pdf\ndescription: {TAX_FORMS}\n---\n")
    write_skill(skills, "tax-forms", f"{TAX_FORMS}\ndisable-model-invocation: true")
    (write_skill(skills, "broken") / "SKILL.md").write_text("No frontmatter")

    result = world.run("trigger", "--skill-path", pdf, "--heuristic")

    assert "pdf, beside 1 other skill" in result.stdout
    assert "broken/SKILL.md" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["trigger", "--skill", "deploy", "--heuristic"], "has no trigger set"),
        (["trigger", "--query", "x"], "name or --skill-path"),
        (["trigger", "--skill", "pdf", "--heuristic", "--query", " "], "A query needs"),
        (["trigger", "--skill", "pdf", "--heuristic", "--eval-set", "gone"], "does not exist"),
        (["simulate"], "either a request or --conflicts"),
    ],
)
def test_a_wrong_call_is_exit_2(world, pdf, arguments, said):
    assert said in world.run(*arguments, status=2).stderr


def test_check_env_says_which_mode_applies(world):
    world.env["PATH"] = str(world.programs)
    assert world.json("trigger", "--check-env")["mode"] == "heuristic"

    claude = world.install_program("claude", "exit 1")

    assert world.json("trigger", "--check-env")["agents"]["claude"] == str(claude)
    assert "Mode: claude" in world.run("trigger", "--check-env", "--yes").stdout


def test_simulate_ranks_and_warns_of_a_close_call_and_lists_the_conflict(world, pdf):
    clear = world.run("simulate", "Merge these PDF files").stdout
    assert clear.startswith("→ pdf ")
    assert "pdf is likely to trigger" in clear
    assert world.json("simulate", "--conflicts") == []

    write_skill(
        world.home.skills, "pdfs", "Merges, splits and crops PDF files, and fills in forms."
    )

    assert "Close call" in world.run("simulate", "Merge these PDF files").stdout
    assert len(world.json("simulate", "Merge these PDF files", "--top", 1)["ranking"]) == 1
    [pair] = world.json("simulate", "--conflicts")
    assert (pair["first"], pair["second"]) == ("pdf", "pdfs")
    assert "splits" in pair["shared"]
    assert world.json("simulate", "--conflicts", "--threshold", 1) == []
