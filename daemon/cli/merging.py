"""The part of `fix` that brings overwritten edits back and makes copies alike."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from ...handlers.base.text import one_line, short_path
from ...handlers.catalog.names import is_path, skills_called
from ...handlers.messages import t
from ...handlers.skills.folders import identity
from ...handlers.snapshot.evidence import NAMESAKE_CODES
from ..services.fixing import Fixed, FixPlan, Unfixed
from ..services.merges import chosen_copy, give_up_edits, plan_merges, set_apart
from ..services.scope import Scope
from .options import ExistingPath
from .output import confirm_at_terminal, print_json, say, warn
from .scope import evidence_in

keep_option = click.option("--keep", type=ExistingPath, help=t("merges.keep_option"))
apart_option = click.option("--apart", type=ExistingPath, help=t("merges.apart_option"))


def plan_merging(
    scope: Scope, names: Sequence[str], keep: Path | None
) -> tuple[FixPlan, tuple[str, ...]]:
    """Returns the plan and the names, where a name that has copies is replaced by their paths."""
    plan, spelt = FixPlan(), list[str]()
    # A pre-commit hook passes files, and must write nothing outside them.
    folders = [os.path.abspath(name) for name in names if os.path.isdir(name)]
    if names and not keep and all(map(os.path.isfile, names)):
        return plan, tuple(names)
    typed = os.path.abspath(keep) if keep else next(iter(folders), None)
    with evidence_in(replace(scope, name=typed)) as evidence:
        known, winner = evidence.catalog.skills, keep and chosen_copy(evidence, typed or "").skill
        skills = [winner] if winner else [] if names else evidence.scope.skills()
        for name in names:
            called = [] if is_path(name) else skills_called(known, name)
            states = evidence.states(called) if called[1:] else []
            copies = states[0].comparison.copies if states else []
            if copies and all(state.comparison.copies == copies for state in states):
                skills += called
                spelt += [str(skill.folder) for skill in called]
                continue
            spelt.append(name)
            if os.path.isdir(name):
                skills += [each for each in known if each.path == identity(Path(name))]
            elif called:
                skills.append(evidence.scope.resolve(name))
        outcomes = plan_merges(evidence, plan.change, skills, winner or None)
    for each in outcomes:
        name, folder = each.skill.name, each.skill.folder
        if each.why:
            plan.left.append(
                Unfixed(name, folder, each.code, str(each.why).replace("\n", "\n    "))
            )
        else:
            plan.fixed.append(Fixed(name, folder, each.code, each.files))
            plan.skills.append(each.skill)
        plan.notes += map(str, each.notes)
    return plan, tuple(spelt)


def settle_kept(scope: Scope, keep: Path, *, yes: bool) -> None:
    with evidence_in(replace(scope, name=os.path.abspath(keep))) as evidence:
        state = evidence.state(evidence.find(os.path.abspath(keep)))
        if state.lost_edits:
            confirm_at_terminal(t("merges.ask_give_up", name=one_line(state.name)), yes)
        if give_up_edits(evidence, state.skill):
            warn(t("merges.kept", name=one_line(state.name)))


def keep_apart(scope: Scope, copy: Path, *, dry_run: bool, as_json: bool) -> None:
    with evidence_in(replace(scope, name=os.path.abspath(copy))) as evidence:
        state = chosen_copy(evidence, os.path.abspath(copy))
        if not dry_run:
            set_apart(evidence, state)
    if as_json:
        print_json({"change": None, "fixed": [], "left": []})
    else:
        say(
            t("switch.dry_run")
            if dry_run
            else t("merges.apart", path=short_path(state.skill.folder))
        )


def drop_repeats(plan: FixPlan) -> None:
    """Leaves out the findings about a differing namesake, where the plan tells of the copies."""
    told = {each.name for each in (*plan.fixed, *plan.left) if each.code == "COPIES_DIFFER"}
    plan.left = [e for e in plan.left if not (e.name in told and e.code in NAMESAKE_CODES)]
