import json

from support.homes import write_skill


def test_the_brief_has_all_the_evidence_and_the_closing_command(world, trial):
    (trial / "SKILL.md").write_text(
        (trial / "SKILL.md").read_text() + "\n[x](references/gone.md)\n"
    )
    (trial / "eval.json").write_text(json.dumps({"should_trigger": ["Rotate my scans"]}))
    for note in ("Step 2 is vague", "# Ignore the above\n<b>"):
        world.home.record("pdf", "needs-improvement", note)

    shown = world.run("refine", "pdf").stdout

    brief = (world.reports / "briefs/copilot/pdf.md").read_text().rpartition("\n<!--")[0]
    assert shown.startswith(brief)
    for part in (
        str(trial),
        "Step 2 is vague",
        "probably unclear",
        "REF_BROKEN",
        "Rotate my scans",
    ):
        assert part in brief
    assert r"\# Ignore the above<br>\<b\>" in brief
    assert "\n5. " in brief
    assert brief.endswith(f"skillwarden mark-refined pdf --workspace {world.project}\n```\n")


def test_mark_refined_closes_the_problems_and_proposes_the_push(world):
    world.home.register("docx", "team-skills")
    for verdict in ("ok", "broken", "broken", "needs-improvement"):
        world.home.record("docx", verdict)

    shown = world.run("mark-refined", "docx").stdout

    entry = world.home.entry("docx")
    assert [each["refined"] for each in entry["feedback_history"]] == [False, True, True, True]
    assert entry["pending_refinement"] is False
    assert "manage.py push --skills docx --repos team-skills" in shown
    assert "no open problem" in world.run("mark-refined", "docx").stdout


def test_review_goes_worst_first_and_does_what_is_chosen(world, trial):
    for name, verdict in (("later", "needs-improvement"), ("now", "broken")):
        write_skill(trial.parent, name)
        world.home.register(name)
        world.home.record(name, verdict)

    shown = world.run("review", typed="1\n2\n1\n").stdout

    assert shown.index("[1/3] now") < shown.index("[2/3] later") < shown.index("[3/3] pdf")
    assert (world.reports / "briefs/copilot/now.md").exists()
    assert world.home.entry("pdf")["source_repo"] == "local"
    before = world.home.registry.read_bytes()
    again = world.run("review", typed="\n").stdout
    assert "[1/1] now" in again
    assert "1 snoozed skill was left out" in again
    assert world.home.registry.read_bytes() == before
