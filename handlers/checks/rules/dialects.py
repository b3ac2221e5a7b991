"""What is valid, but means something else to one agent than its author meant."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from ...agents.registry import agents_with
from ..finding import Hit
from ..rule import rule
from ..source import SkillSource

_COMMAND = re.compile(r"!(?<!\S!)`\s*+([^`\s]++)[^`\n]*+`")
_COMMAND_LIMIT = 200


@rule("FM_CUT_BY_DASHES", default="warning", strict="warning")
def cut_by_dashes(skill: SkillSource) -> Iterator[Hit]:
    is_cut = any(map(skill.placement.may_be_read_by, agents_with("cuts_at_dashes")))
    if skill.entry is None or skill.front.problem or not is_cut:
        return
    closing = skill.front.body_line - 1
    for number, line in enumerate(skill.entry.text.split("\n", closing)[1 : closing - 1], 2):
        if (start := line.find("---")) >= 0:
            yield Hit(skill.entry_name, number, span=(start, start + 3))
            return


@rule("FM_MANUAL_IGNORED", default="warning", strict="warning")
def manual_ignored(skill: SkillSource) -> Iterator[Hit]:
    ignoring = skill.placement.having(None).keys() & agents_with("ignores_manual_key")
    if skill.front.is_hidden_from_model and ignoring:
        hit = skill.hit_at("disable-model-invocation")
        yield hit if ignoring.intersection(skill.placement.used) else replace(hit, severity="info")


@rule("BODY_RUNS_EXAMPLE", default="warning", strict="warning")
def runs_example(skill: SkillSource) -> Iterator[Hit]:
    if not any(map(skill.placement.may_be_read_by, agents_with("runs_commands"))):
        return
    # A command that the skill allows itself is meant to be run.
    allowed = set(re.findall(r"[\w./-]++", skill.front.text("allowed-tools")))
    for found in islice(_COMMAND.finditer(skill.body.text), _COMMAND_LIMIT):
        if found[1] not in allowed and not skill.body.is_prose(found.start()):
            yield skill.body.hit(found.start(), found[0])
