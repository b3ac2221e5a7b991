"""Renders `list --unused`: the ranking, the history behind it, and how to switch a skill off."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..agents.registry import AGENTS
from ..base.columns import aligned, wrapped
from ..base.text import command_line, one_line, printable, short_path
from ..messages import t
from ..usage.coverage import describe_coverage
from ..usage.unused import LEAST_CONVERSATIONS, UnusedRanking, UnusedSkill
from .inventory import tokens

_WIDTH = 80
_COLUMNS = ("tokens", "days", "conversations")


def unused_as_json(unused: UnusedSkill) -> dict[str, object]:
    return {
        "offered_days": unused.days,
        "conversations": unused.conversations,
        "switch_off": {agent: unused.skill.agents[agent].switch for agent in unused.agents},
    }


def render_unused(ranking: UnusedRanking, agents: Sequence[str]) -> str:
    unused = ranking.unused
    limits = {"period": t("unused.period", count=ranking.days), "least": LEAST_CONVERSATIONS}
    heading = t("unused.heading" if unused else "unused.none", count=len(unused), **limits)
    doubts = [
        t(f"unused.{doubt}", count=count, **limits)
        for doubt, count in Counter(ranking.doubts.values()).most_common()
    ]
    history = [describe_coverage(agent, ranking.coverage[agent]) for agent in agents]
    blocks = [
        _paragraphs([heading]),
        _table(unused) if unused else [],
        _paragraphs(_totals(unused, agents)),
        [t("unused.doubts"), *_paragraphs(doubts, 2)] if doubts else [],
        [t("unused.history"), *_paragraphs(history or [t("usage.no_transcripts")], 2)],
        list(_advice(unused, agents)) if unused else [],
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _table(unused: Sequence[UnusedSkill]) -> list[str]:
    names = Counter(each.skill.name for each in unused)
    rows = [[*(t(f"unused.column_{key}") for key in _COLUMNS), t("list.skill")]]
    for each in unused:
        skill, figures = each.skill, (tokens(each.characters), each.days, each.conversations)
        where = f"  ({short_path(skill.folder.parent)})" if names[skill.name] > 1 else ""
        rows.append([*(f"{figure:,}" for figure in figures), one_line(skill.name + where, 200)])
    return [f"  {line}" for line in aligned(rows)]


def _totals(unused: Sequence[UnusedSkill], agents: Sequence[str]) -> Iterator[str]:
    for agent in agents:
        # A project's skills are in no other project's conversations.
        own = [e.skill for e in unused if agent in e.agents and e.skill.origin != "project"]
        if own:
            cost = tokens(sum(skill.agents[agent].characters for skill in own))
            yield t("unused.total", agent=AGENTS[agent].title, count=len(own), tokens=cost)


def _advice(unused: Sequence[UnusedSkill], agents: Sequence[str]) -> Iterator[str]:
    """Shows each kind of setting for each agent, with the costliest skill as the example."""
    yield from _paragraphs([t("unused.removes_nothing")])
    for agent in agents:
        shown = set()
        for each in unused:
            switch = each.skill.agents[agent].switch if agent in each.agents else None
            if switch and switch.whole_plugin not in shown:
                shown.add(switch.whole_plugin)
                advice = t(
                    "unused.switch_plugin" if switch.whole_plugin else "unused.switch",
                    agent=AGENTS[agent].title,
                    name=each.skill.name,
                    path=short_path(switch.file),
                )
                yield from _paragraphs([advice], 2)
                yield from (f"      {line}" for line in printable(switch.text).splitlines())
    if len(unused) > 1:
        yield t("unused.for_another", command=command_line("list", "--unused", "NAME"))


def _paragraphs(texts: Iterable[object], indent: int = 0) -> list[str]:
    return [s for text in texts for s in wrapped(one_line(str(text)), _WIDTH, indent, indent + 2)]
