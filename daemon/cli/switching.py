"""What `disable` and `enable` share: finding the skills, and making and reporting the change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import click

from ...handlers.agents.registry import AGENTS, NAMES
from ...handlers.agents.switching import Position
from ...handlers.base.text import one_line
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.library import Library
from ...handlers.catalog.names import choose, skills_called
from ...handlers.changes.journal import Journal
from ...handlers.changes.switched_files import as_before, keep_out_of_git
from ...handlers.changes.switches import Switching, plan_switching
from ...handlers.checks.copies import differing_files
from ...handlers.messages import t
from ...handlers.reports.inventory import tokens
from ..config.settings import Config
from ..services.scope import Scope
from .changing import confirm_and_apply, undo_hint
from .output import print_json, say, warn

agent_option = click.option("--agent", type=click.Choice(NAMES), help=t("switch.agent_option"))


def skills_named(
    scope: Scope, names: Sequence[str], agent: str | None
) -> tuple[Library, list[Skill]]:
    """Returns the named skills, and a library that has the project of each path among the names."""
    library = scope.library
    for name in names:
        for project in replace(scope, name=name).library.projects:
            library = library if project in library.projects else library.with_project(project)
    skills = [each for name in names for each in _meant(scope, library, name.rstrip("/"), agent)]
    return library, skills


def _meant(scope: Scope, library: Library, name: str, agent: str | None) -> list[Skill]:
    skills = library.catalog.skills
    if not skills_called(skills, name) and (
        whole := [each for each in skills if any(place.plugin == name for place in each.places)]
    ):
        return whole
    matches = scope.matches(name, skills)
    if agent:
        matches = [each for each in matches if each.agents[agent].cause != "unread"] or matches
    # Each agent keeps its own copy of a plugin, and installers copy a skill into several homes.
    groups: list[list[Skill]] = []
    for each in matches:
        if group := next((group for group in groups if _are_copies(group[0], each)), None):
            group.append(each)
        else:
            groups.append([each])
    chosen = choose(name, [group[0] for group in groups], library)
    return next(group for group in groups if group[0] is chosen)


def _are_copies(one: Skill, other: Skill) -> bool:
    if (one.name, one.places[0].project) != (other.name, other.places[0].project):
        return False
    return one.origin == "plugin" or not differing_files(one.path, other.path)


def switch(
    config: Config,
    library: Library,
    skills: Sequence[Skill],
    position: Position,
    agent: str | None,
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    agents = [AGENTS[name] for name in ([agent] if agent else library.catalog.present)]
    plan = plan_switching(library, list({s.path: s for s in skills}.values()), agents, position)
    earlier = as_before(plan, Journal(config.journal_dir).receipts()) if position == "on" else None
    if not earlier:
        keep_out_of_git(plan)
    change = earlier or plan.change
    change_id = confirm_and_apply(config, change, yes=yes, dry_run=dry_run, as_json=as_json)
    for caveat in dict.fromkeys(plan.caveats):
        warn(str(caveat))
    if as_json:
        saved = tokens(sum(plan.saved.values()))
        print_json(
            {
                "change": change_id,
                "switched": plan.switched,
                "left": plan.left,
                "tokens_saved": saved,
            }
        )
        return
    for line in _lines(plan, position):
        say(line)
    if skills and not (plan.switched or plan.left):
        say(t("switch.already_on" if position == "on" else "switch.already_off"))
    if change_id:
        say(undo_hint(change_id))
    elif change:
        say(t("switch.dry_run"))


def _lines(plan: Switching, position: Position) -> list[str]:
    lines = []
    for agent, characters in plan.saved.items():
        names = sorted({one_line(each.name) for each in plan.switched if each.agent == agent})
        key = f"switch.{position.replace('-', '_')}"
        lines.append(t(key, agent=AGENTS[agent].title, names=", ".join(names)))
        saved = tokens(characters)
        effect = "shrinks" if saved > 0 else "grows" if saved else "same"
        if regained := plan.regained[agent]:
            key = "switch.regained" if regained > 0 else "switch.crowded_out"
            lines.append(f"  {t(key, count=abs(regained))}")
        if saved or not regained:
            lines.append(f"  {t(f'switch.{effect}', count=abs(saved))}")
        if count := plan.still_cut[agent]:
            advice = t("list.see_budget", agent=agent)
            lines.append(f"  {t('switch.still_cut', count=count)} {advice}")
    by_reason = defaultdict(list)
    for each in plan.left:
        by_reason[one_line(each.why)].append(one_line(each.name))
    return lines + [t("switch.left", names=", ".join(n), why=why) for why, n in by_reason.items()]
