"""Renders `list` for the terminal: the table of every skill, and the account of a single one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from shutil import get_terminal_size

from ..agents.listing import ORIGINS, Visibility
from ..agents.registry import AGENTS
from ..base.columns import WIDTH, padded, paragraphs, width_of, wrapped
from ..base.text import command_line, one_line, short_path
from ..catalog.catalog import Catalog
from ..messages import t
from ..snapshot.health import WORST_FIRST, count_health
from ..snapshot.listings import in_listings
from ..snapshot.snapshot import SkillState
from .budget_text import budget_lines, short_advice
from .inventory import seen_by, tokens
from .phrases import health_counts, usage_line

_TOLD_ELSEWHERE = (None, "unread", "over_budget", "racing")
# A table needs about this much for an agent's column in full words, and for its other columns.
_AGENT_WIDTH, _OTHER_WIDTH = 9, 50


def render_inventory(
    rows: Sequence[SkillState], catalog: Catalog, agents: Sequence[str], here: Path
) -> str:
    """Renders the faults, and then a table with a column for each agent."""
    rows = sorted(rows, key=lambda row: (row.name.casefold(), str(row.path)))
    counts = Counter(row.name for row in rows)
    namesakes = {name for name, count in counts.items() if count > 1}
    width = max(WIDTH, get_terminal_size().columns)
    readers = _readers(rows, agents)
    is_brief = _OTHER_WIDTH + _AGENT_WIDTH * len(readers) > width
    blocks = [
        _ways_to_room(catalog, agents[0], here) if len(agents) == 1 else [],
        _faults(rows, namesakes),
        *(_not_offered(rows, agent, namesakes) for agent in agents),
        *(_budget(catalog, agent, here, in_full=len(agents) == 1) for agent in agents),
        *_tables(rows, agents, namesakes, width, is_brief),
        _legend(rows, readers if is_brief else agents, is_brief),
        paragraphs([health_counts(count_health(r.health.value for r in rows)), t("list.more")]),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def render_account(row: SkillState, agents: Sequence[str], catalog: Catalog) -> str:
    """Tells whether each agent loads the skill, and if not, why and what to do."""
    present = catalog.present
    lines = [f"{one_line(row.name)}  {_shown(row.path)}".rstrip()]
    about = [f"{t('health.heading')}: {row.health.label}. {row.health.reason}"]
    if not row.is_listed:
        return "\n".join([*lines, *paragraphs(about, 2)])
    about += filter(None, [usage_line(row.tally)])
    links = dict.fromkeys(place.folder for place in row.skill.places if place.folder != row.path)
    about += [t("list.also_at", path=_shown(link)) for link in links]
    listing, body = tokens(row.skill.listing_characters), tokens(row.skill.body_characters)
    if listing or body:
        about.append(t("list.size", listing=listing, body=body))
    lines += [*paragraphs(about, 2), ""]
    blind = {agent for agent in agents if seen_by(row, agent).cause == "unread"}
    # Advice to copy a faulty skill would spread the fault, and hide its real fix.
    causes = {seen_by(row, agent).cause for agent in agents}
    has_finding = row.health.reason.key == "health.finding"
    is_faulty = has_finding or bool(causes & {"refused", "misplaced"})
    for agent in sorted(agents, key=lambda name: (name not in present, name in blind)):
        title = AGENTS[agent].title
        title = title if agent in present else t("list.absent_agent", agent=title)
        first, *rest = account_of(agent, seen_by(row, agent))
        lines += paragraphs([f"{title}: {first}"], 2)
        if seen_by(row, agent).is_name_only:
            command = command_line("enable", *row.address, "--agent", agent)
            rest.append(t("list.is_name_only", command=command))
        if agent in blind and (namesake := _namesake_in(agent, row, catalog)):
            lines += paragraphs([t("list.has_namesake", path=_shown(namesake))], 4)
        elif agent not in blind or (agent in present and not is_faulty):
            lines += paragraphs(rest, 4)
    if has_finding or (not is_faulty and any(each.severity != "info" for each in row.findings)):
        lines += ["", t("list.see_check", command=command_line("check", row.skill.folder))]
    return "\n".join(lines)


def _namesake_in(agent: str, row: SkillState, catalog: Catalog) -> Path | None:
    """Returns the folder of another skill that the agent loads under one of this skill's names."""
    names = {row.name, row.skill.declared_name, row.skill.folder.name}
    for other in in_listings(catalog.skills, row.skill.places[0].project):
        seen = other.agents.get(agent)
        if seen and seen.name in names and seen.cause in (None, "hidden", "racing", "over_budget"):
            return other.folder
    return None


def account_of(agent: str, seen: Visibility) -> Iterator[str]:
    if seen.offered:
        how = t(f"list.{_state(seen)}_means")
        yield t("list.offered_as", how=how, name=seen.name, tokens=tokens(seen.characters))
        if seen.reason:
            yield str(seen.reason)
    else:
        yield t("list.is_not_offered", reason=seen.reason or "")
    if seen.winner and short_path(seen.winner) not in str(seen.reason):
        yield t("list.winner", path=_shown(seen.winner))
    if seen.fix:
        yield t("list.fix", fix=seen.fix)
    elif seen.is_cut:
        yield t("list.see_budget", agent=agent)


def _tables(
    rows: Sequence[SkillState],
    agents: Sequence[str],
    namesakes: set[str],
    width: int,
    is_brief: bool,
) -> Iterator[list[str]]:
    groups: dict[tuple[int, str], list[SkillState]] = defaultdict(list)
    for row in rows:
        project = row.skill.places[0].project if row.skill.origin == "project" else None
        groups[ORIGINS.index(row.skill.origin), _shown(project) if project else ""].append(row)
    for (origin, project), group in sorted(groups.items()):
        title = ": ".join(filter(None, [t(f"list.{ORIGINS[origin]}"), project]))
        table = _table(group, _readers(group, agents), namesakes, width, is_brief)
        yield [f"{title} ({len(group)})", *table]


def _readers(rows: Sequence[SkillState], agents: Sequence[str]) -> Sequence[str]:
    """Returns the agents that get a column. One of dashes says nothing, and takes up room."""
    return [a for a in agents if any(seen_by(row, a).cause != "unread" for row in rows)] or agents


def _heading(agent: str, is_brief: bool) -> str:
    return AGENTS[agent].title.split()[0][: 3 if is_brief else None]


def _table(
    rows: Sequence[SkillState],
    agents: Sequence[str],
    namesakes: set[str],
    width: int,
    is_brief: bool,
) -> Iterator[str]:
    header = [t("health.heading"), *(_heading(name, is_brief) for name in agents), t("list.tokens")]
    cells = [_cells(row, agents, is_brief) for row in rows]
    if any(row.tally for row in rows):
        header.insert(-1, t("usage.column_uses"))
        for row, values in zip(rows, cells, strict=True):
            values.insert(-1, row.tally.label if row.tally else "?")
    widths = [max(map(width_of, column)) for column in zip(header, *cells, strict=True)]
    room = width - 2 - sum(widths) - 2 * len(widths)
    names = (t("list.skill"), *(one_line(row.name) for row in rows))
    name_width = min(room, max(map(width_of, names)))

    def line(name: str, values: Sequence[str]) -> Iterator[str]:
        if width_of(name) > name_width:
            # On a line of its own, so that it can still be copied into a command.
            yield f"  {name}"
            name = ""
        *words, cost = values
        columns = [padded(name, name_width), *map(padded, words, widths)]
        yield "  " + "  ".join([*columns, " " * (widths[-1] - width_of(cost)) + cost])

    yield from line(t("list.skill"), header)
    for row, values in zip(rows, cells, strict=True):
        yield from line(one_line(row.name), values)
        if row.name in namesakes and row.path:
            yield f"    {_shown(row.skill.folder)}"


def _cells(row: SkillState, agents: Sequence[str], is_brief: bool) -> list[str]:
    seen = [seen_by(row, agent) for agent in agents]
    cost = tokens(max((each.characters for each in seen if each.offered), default=0))
    return [
        str(row.health.label),
        *(t(f"list.{_state(each, is_brief)}") for each in seen),
        f"{cost:,}",
    ]


def _state(seen: Visibility, is_brief: bool = False) -> str:
    if is_brief and seen.cause not in (None, "unread", "disabled"):
        return "withheld"
    by_description = {"whole": "offered", "shortened": "shortened"}
    return seen.cause or by_description.get(seen.description, "dropped")


def _legend(rows: Sequence[SkillState], agents: Sequence[str], is_brief: bool) -> list[str]:
    states = Counter(_state(seen_by(row, agent), is_brief) for row in rows for agent in agents)
    keys = [*(state for state, _ in states.most_common()), "tokens"]
    lines = [f"{t(f'list.{key}')}: {t(f'list.{key}_means')}" for key in keys]
    if is_brief:
        lines.insert(0, ", ".join(f"{_heading(a, is_brief)}: {AGENTS[a].title}" for a in agents))
    return paragraphs(lines)


def _faults(rows: Sequence[SkillState], namesakes: set[str]) -> list[str]:
    lines = []
    for row in sorted(rows, key=lambda row: WORST_FIRST.index(row.health.value)):
        if row.health.value not in ("unknown", "healthy"):
            fault = f"{_called(row, namesakes)} [{row.health.label}]: {row.health.reason}"
            views = (seen_by(row, agent) for agent in AGENTS)
            fixes = [each.fix for each in views if each.fix and each.reason == row.health.reason]
            lines += paragraphs([fault], 2)
            lines += paragraphs([t("list.fix", fix=fix) for fix in fixes[:1]], 4)
    return [t("list.faults"), *lines] if lines else []


def _not_offered(rows: Sequence[SkillState], agent: str, namesakes: set[str]) -> list[str]:
    """Lists the skills that are not offered, with one entry for all that share a reason."""
    by_reason: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        seen = seen_by(row, agent)
        # What the budget leaves out is named with the budget, and a fault with the faults.
        if seen.cause not in _TOLD_ELSEWHERE and seen.reason != row.health.reason:
            fix = t("list.fix", fix=seen.fix) if seen.fix else ""
            by_reason[str(seen.reason), fix].append(_called(row, namesakes))
    lines = []
    for explanation, names in by_reason.items():
        lines += [*wrapped(", ".join(names), WIDTH, 2, 2), *paragraphs(explanation, 4)]
    return [t("list.not_offered", agent=AGENTS[agent].title), *lines] if lines else []


def _ways_to_room(catalog: Catalog, agent: str, here: Path) -> list[str]:
    budget = catalog.budgets.get(agent)
    skills = in_listings(catalog.skills, here)
    return paragraphs(short_advice(agent, budget, skills)) if budget else []


def _budget(catalog: Catalog, agent: str, here: Path, *, in_full: bool) -> list[str]:
    if not (budget := catalog.budgets.get(agent)):
        return []
    skills = in_listings(catalog.skills, here)
    share = f"{budget.wanted / max(budget.limit, 1):.0%}"
    title = AGENTS[agent].title
    heading = t("list.budget", agent=title, wanted=budget.wanted, limit=budget.limit, share=share)
    details = budget_lines(agent, budget, skills, in_full=in_full)
    return [*paragraphs([heading]), *paragraphs(details, 2)]


def _called(row: SkillState, namesakes: set[str]) -> str:
    name, folder = one_line(row.name), row.path and row.skill.folder
    return f"{name} ({_shown(folder.parent)})" if folder and row.name in namesakes else name


def _shown(path: Path | None) -> str:
    return one_line(short_path(path)) if path else ""
