"""Renders `list --unused`: the ranking, the history behind it, and the saving."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..agents.registry import AGENTS
from ..base.columns import aligned, paragraphs
from ..base.text import command_line, one_line, short_path
from ..messages import t
from ..usage.coverage import describe_coverage
from ..usage.unused import LEAST_CONVERSATIONS, UnusedRanking, UnusedSkill
from .inventory import tokens

_COLUMNS = ("tokens", "days", "conversations")


def unused_as_json(
    unused: UnusedSkill, switches: Mapping[str, Mapping[Path, object]]
) -> dict[str, object]:
    return {
        "offered_days": unused.days,
        "conversations": unused.conversations,
        "switch_off": {
            agent: None if agent in unused.bound else switches[agent].get(unused.skill.path)
            for agent in unused.agents
        },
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
        paragraphs([heading]),
        _table(unused) if unused else [],
        paragraphs(_totals(ranking, agents)),
        [t("unused.doubts"), *paragraphs(doubts, 2)] if doubts else [],
        [t("unused.history"), *paragraphs(history or [t("usage.no_transcripts")], 2)],
        _advice(ranking),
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


def _totals(ranking: UnusedRanking, agents: Sequence[str]) -> Iterator[str]:
    for agent in agents:
        title = AGENTS[agent].title
        if saving := tokens(ranking.saving(agent)):
            yield t("unused.saving", agent=title, tokens=saving)
        if bound := [each.skill.name for each in ranking.unused if agent in each.bound]:
            yield t("unused.bound", agent=title, names=one_line(", ".join(bound), 200))


def _advice(ranking: UnusedRanking) -> list[str]:
    if all(each.bound == each.agents for each in ranking.unused):
        return []
    return [*paragraphs([t("unused.advice")]), f"  {command_line('disable', '--unused')}"]
