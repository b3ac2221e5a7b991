"""Ranks skills for a query, or finds descriptions that overlap."""

from pathlib import Path

import click

from ...handlers.agents.registry import RUNNABLE, AgentName
from ...handlers.base.errors import WardenError
from ...handlers.base.text import one_line, short_path
from ...handlers.judge.settings import JUDGES, JudgeName
from ...handlers.messages import message, t
from ...handlers.reports.trigger_text import is_close_call, render_overlaps, render_ranking
from ...handlers.skills.discovery import find_skill_folders
from ...handlers.skills.folders import skills_in
from ...handlers.triggers.agent_rosters import Rosters
from ...handlers.triggers.conflicts import judge_conflicts
from ...handlers.triggers.offline import Matcher
from ...handlers.triggers.results import OVERLAP_THRESHOLD
from ...handlers.triggers.roster import Roster
from ...handlers.triggers.router import route
from ...handlers.triggers.runner import accuracy_note, withheld_matches
from ...handlers.triggers.trigger_set import QUERY_LIMIT
from ..services.judges import judge_for_person
from ..services.scope import Scope
from .options import ExistingPath, json_option, scope_options
from .output import print_json, say, warn
from .progress import interruptible

Share = click.FloatRange(0, 1)
# A low threshold lists nearly every pair of a library.
MOST_CONFLICT_CALLS = 10


@click.command("simulate", help=t("cli.simulate"))
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--top", type=click.IntRange(1), default=5, help=t("cli.top"))
@click.option("--conflicts", is_flag=True, help=t("cli.conflicts"))
@click.option(
    "--threshold", type=Share, default=OVERLAP_THRESHOLD, show_default=True, help=t("cli.threshold")
)
@click.option("--path", type=ExistingPath, help=t("cli.check_path"))
@click.option("--judge", type=click.Choice(JUDGES), help=t("cli.trigger_judge"))
@click.option("--agent", type=click.Choice(RUNNABLE), help=t("cli.listing_agent"))
@json_option
@scope_options
def command(
    scope: Scope,
    words: tuple[str, ...],
    top: int,
    conflicts: bool,
    threshold: float,
    path: Path | None,
    judge: JudgeName | None,
    agent: AgentName | None,
    as_json: bool,
) -> None:
    query = " ".join(words) if words else None
    if conflicts == (query is not None):
        raise click.UsageError(t("triggers.query_or_conflicts"))
    roster = _roster(scope, path, agent, every_agent=conflicts)
    if query is None:
        _show_conflicts(scope, judge, roster, threshold, as_json=as_json)
        return
    query = usable_query(query)
    data, text = (
        _judged_ranking(scope, judge, roster, query)
        if judge
        else _offline_ranking(roster, query, top)
    )
    not_offered = withheld_matches(roster, query)[:top]
    if as_json:
        print_json({"query": query, **data, "listing": roster.agent, "not_offered": not_offered})
    else:
        say("\n".join([text, *map(str, [*roster.notes, *not_offered])]))


def _show_conflicts(
    scope: Scope, name: JudgeName | None, roster: Roster, threshold: float, *, as_json: bool
) -> None:
    if name:
        with interruptible() as cancel:
            judge = judge_for_person(scope.config, name, cancel, lambda plan: warn(str(plan)))
            overlaps, dismissed, error = judge_conflicts(
                judge, roster.listed, threshold, most_calls=MOST_CONFLICT_CALLS
            )
        if error:
            raise error
    else:
        overlaps, dismissed = Matcher(roster.listed).overlaps(threshold), None
    if as_json:
        print_json(overlaps)
    else:
        say(render_overlaps(overlaps, len(roster.listed), threshold, dismissed))


def _roster(scope: Scope, path: Path | None, agent: str | None, *, every_agent: bool) -> Roster:
    """Returns an agent's real listing, unless the options choose particular folders."""
    rosters = Rosters(scope.library, agent, scope.config.triggers.agent)
    roots = [path] if path else scope.roots()
    is_chosen = path or scope.home or scope.project or (every_agent and not agent)
    roster = Roster() if is_chosen else rosters.here()
    if is_chosen or not (roster.listed or agent):
        find_skills = find_skill_folders if path else skills_in
        folders = [folder for root in roots for folder in find_skills(root)]
        roster = rosters.of_folders(folders) if every_agent else rosters.offered_among(folders)
    warn_of_left_out(roster)
    if not (roster.listed or roster.withheld):
        raise WardenError(message("check.no_skills", places=", ".join(map(short_path, roots))))
    return roster


def _offline_ranking(roster: Roster, query: str, top: int) -> tuple[dict[str, object], str]:
    matches = Matcher(roster.listed).rank(query)
    data = {"mode": "heuristic", "ranking": matches[:top], "close_call": is_close_call(matches)}
    trust = accuracy_note(has_descriptions=not roster.names_only)
    return data, f"{render_ranking(matches, top)}\n{t('triggers.estimate')}\n{trust}"


def _judged_ranking(
    scope: Scope, name: JudgeName, roster: Roster, query: str
) -> tuple[dict[str, object], str]:
    with interruptible() as cancel:
        judge = judge_for_person(scope.config, name, cancel, lambda plan: warn(str(plan)))
        skill = route(judge, roster.listed, [query])[query] if roster.listed else None
    if isinstance(skill, WardenError):
        raise skill
    ranking = [{"name": skill, "score": None, "would_trigger": True, "shared": []}] if skill else []
    text = t("triggers.likely", name=one_line(skill, 64)) if skill else t("triggers.goes_nowhere")
    data = {"mode": "judged", "ranking": ranking, "close_call": None}
    return data, f"{text}\n{t('triggers.judged')}"


def usable_query(query: str) -> str:
    if not 0 < len(query.strip()) <= QUERY_LIMIT:
        raise click.UsageError(t("triggers.bad_query", limit=QUERY_LIMIT))
    return query.encode(errors="replace").decode()


def warn_of_left_out(*rosters: Roster) -> None:
    errors = dict(item for each in dict.fromkeys(rosters) for item in each.left_out.items())
    for error in errors.values():
        warn(t("triggers.left_out", cause=error))
