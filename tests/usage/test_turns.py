"""The rules for uses, trouble and missed triggers, on conversations written in each format."""

import pytest

from support.formats import Claude, CodeModeCodex, Codex, Copilot, OlderCodex, play

every_format = pytest.mark.parametrize("kind", [Claude, Codex, OlderCodex, CodeModeCodex, Copilot])
PDF = "sh /h/skills/pdf/scripts/run.sh"


@every_format
@pytest.mark.parametrize(
    ("steps", "troubles"),
    [
        (f"load pdf, run {PDF} 3", ["script_failed"]),
        (f"load pdf, load csv, run {PDF} 3", ["script_failed", None]),
        (f"load pdf, run {PDF} 3, run {PDF} 0", ["script_failed"]),
        (f"load pdf, run {PDF} 3, interrupt", ["interrupted"]),
        ("load pdf, run npm test 1", [None]),
        (f"load pdf, run {PDF} && npm test 1", [None]),
        ("load pdf, run sh /h/skills/pdf-tools/scripts/run.sh 1", [None]),
        ("load pdf, run sh scripts/run.sh 1", [None]),
        (f"load pdf, ask Again, run {PDF} 3, interrupt", [None]),
        ("load pdf, invoke csv, say, interrupt", [None, "interrupted"]),
    ],
)
def test_trouble_is_the_skills_own_and_ends_with_the_turn(kind, steps, troubles):
    assert [use.trouble for use in play(kind, f"ask Merge, {steps}").uses()] == troubles


@every_format
@pytest.mark.parametrize(("command", "worked"), [(PDF, True), (f"{PDF} | head", False)])
def test_a_script_worked_only_if_its_own_status_says_so(kind, command, worked):
    [use] = play(kind, f"ask Merge, load pdf, run {command} 0").uses()

    assert use.script_worked == worked


@every_format
@pytest.mark.parametrize(
    ("steps", "missed"),
    [
        ("ask Merge these, say, invoke pdf", True),
        ("ask Merge these, load csv, interrupt, invoke pdf", True),
        ("invoke pdf", False),
        ("ask Merge these, invoke pdf", False),
        ("ask Merge these, load pdf, invoke pdf", False),
        ("ask Sum these, load csv, invoke pdf", False),
        ("ask Merge these, say, ask Thanks!, say, invoke pdf", False),
        ("invoke csv, say, invoke pdf", False),
        ("ask Merge, load pdf, ask And these, say, invoke pdf", False),
        ("ask Merge these, say, invoke never-offered", False),
        ("ask Merge these, say, ask Use the skill, load pdf", False),
    ],
)
def test_a_missed_trigger_needs_evidence(kind, steps, missed):
    conversation = play(kind, steps)

    use = conversation.uses()[-1]

    assert use.missed == missed
    request = b"".join(conversation.lines)[use.request.offset :].partition(b"\n")[0]
    assert (b"Merge these" in request) == missed


@pytest.mark.parametrize("kind", [Codex, OlderCodex, CodeModeCodex])
@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ("load pdf, load pdf", ["pdf"]),
        ("invoke pdf, load pdf", ["pdf"]),
        ("load pdf, ask Again, load pdf", ["pdf", "pdf"]),
        ("run cat /h/skills/pdf/SKILL.md /h/skills/csv/SKILL.md 0", ["pdf", "csv"]),
        ("run cd /kit/atlas && cat SKILL.md 0", ["kit:maps"]),
        ("run cat docs/pdf/SKILL.md 0", []),
        ("run cat /h/skills/pdf/SKILL.md 1", []),
        ("load pdf, load csv, edit /h/skills/pdf/SKILL.md, load pdf", ["csv"]),
        ("load pdf, run sed -i s/a/b/ /h/skills/pdf/SKILL.md 0", []),
        ("load pdf, edit /h/skills/pdf/scripts/run.sh", []),
        (f"load pdf, run {PDF} 3, edit /h/skills/pdf/scripts/run.sh", ["pdf"]),
        ("load pdf, ask Reword the skill, load pdf, edit /h/skills/pdf/SKILL.md", ["pdf"]),
    ],
)
def test_codex_uses_a_skill_by_reading_it_unless_it_edits_it(kind, steps, names):
    assert [use.name for use in play(kind, f"ask Merge, {steps}").uses()] == names


def test_the_output_of_a_chain_says_whether_codex_read_the_skill():
    codex = play(Codex, "ask Merge")

    codex.run("cat /h/skills/csv/SKILL.md; date", 0, "cat: /h/skills/csv/SKILL.md: No such file")
    codex.run(f"cat /h/skills/pdf/SKILL.md && {PDF}", 3, "---\nname: pdf\n---\n")

    assert [(use.name, use.trouble) for use in codex.uses()] == [("pdf", "script_failed")]


@pytest.mark.parametrize("status", ["declined", "failed"])
def test_codex_tells_a_denial_from_the_interruption_that_follows(status):
    codex = play(Codex, "ask Merge, load pdf")

    codex.item("CommandExecution", command=PDF, status=status)
    codex.interrupt()

    assert [use.trouble for use in codex.uses()] == ["denied"]


def test_escape_during_a_tool_is_no_refusal_in_claude():
    claude = play(Claude, "ask Merge, load pdf")

    result = [{"type": "tool_result", "tool_use_id": "x", "is_error": True}]
    claude.user(result, toolDenialKind="user-rejected", toolCallEnded="stopped_during_run")

    assert [use.trouble for use in claude.uses()] == ["interrupted"]


def test_what_claude_writes_by_itself_ends_no_turn():
    claude = play(Claude, "ask Merge, load pdf")

    claude.user("<task-notification>", turnOrigin="task_notification")
    claude.user("This session is being continued", isCompactSummary=True)
    claude.run(PDF, 3)

    assert [use.trouble for use in claude.uses()] == ["script_failed"]


def test_a_look_at_the_list_of_skills_does_not_hide_a_miss():
    steps = "ask Merge these, say, ask <command-name>/skills</command-name>, invoke pdf"

    assert [use.missed for use in play(Claude, steps).uses()] == [True]


@every_format
def test_a_prompt_that_quotes_a_load_is_no_use(kind):
    conversation = kind()

    conversation.ask("Base directory for this skill: /h/skills/pdf")
    conversation.ask(f"Why this? {play(kind, 'ask Merge, load pdf').lines}")

    assert conversation.uses() == []


@every_format
def test_a_line_of_tens_of_megabytes_is_ordinary(kind):
    conversation = kind()

    conversation.ask("A" * 20_000_000)
    conversation.load("pdf")

    assert len(conversation.uses()) == 1


def test_two_codex_turns_whose_calls_share_an_id_are_two_uses():
    codex = play(Codex, "ask Merge, load pdf")

    codex.lines += [line.replace(b'"turn_id":"t"', b'"turn_id":"u"') for line in codex.lines[2:]]

    assert len(codex.uses()) == 2
