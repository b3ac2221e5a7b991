"""The part of `fix` that brings overwritten edits back and makes copies alike."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from ...handlers.base.text import short_path
from ...handlers.catalog.catalog import Skill
from ...handlers.catalog.names import is_path, skills_called
from ...handlers.messages import t
from ...handlers.reports.change_text import render_change
from ...handlers.skills.folders import identity
from ...handlers.snapshot.evidence import NAMESAKE_CODES
from ..services.changes import apply_change
from ..services.fixing import Fixed, FixPlan, Unfixed
from ..services.merges import chosen_copy, plan_apart, plan_merges
from ..services.scope import Scope
from .changing import undo_hint
from .options import ExistingPath
from .output import print_json, say
from .scope import evidence_in

keep_option = click.option("--keep", type=ExistingPath, help=t("merges.keep_option"))
apart_option = click.option("--apart", type=ExistingPath, help=t("merges.apart_option"))


def named_skills(
    plan: FixPlan, scope: Scope, names: Sequence[str]
) -> tuple[list[Skill], tuple[str, ...]]:
    """Returns the skills to merge, and the names, with paths in place of a name that has copies."""
    # A pre-commit hook passes relative paths, which no person has chosen.
    plan.named = {identity(Path(n)) for n in names if os.path.isdir(n) or os.path.isabs(n)}
    # It passes only files, and must write nothing outside them.
    if all(map(os.path.isfile, names)):
        return [], tuple(names)
    folder = next((os.path.abspath(name) for name in names if os.path.isdir(name)), None)
    skills, spelt = list[Skill](), list[str]()
    with evidence_in(replace(scope, name=folder)) as evidence:
        known = evidence.catalog.skills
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
                plan.named.add(skills[-1].path)
    return skills, tuple(spelt)


def add_merges(plan: FixPlan, scope: Scope, skills: Sequence[Skill], keep: Path | None) -> None:
    """Adds the merges of the skills, on top of the plan's repairs."""
    if not (skills or keep):
        return
    # A copy may lie in any home or project, also when --home or --workspace chose the skills.
    in_projects = (str(skill.folder) for skill in skills if skill.origin == "project")
    typed = os.path.abspath(keep) if keep else next(in_projects, None)
    with evidence_in(Scope(scope.config, scope.here, name=typed)) as evidence:
        winner = chosen_copy(evidence, typed or "").skill if keep else None
        known = filter(None, (evidence.listed(skill.id) for skill in skills))
        outcomes = plan_merges(evidence, plan, [*filter(None, [winner]), *known], winner)
    left = []
    for each in outcomes:
        name, folder = each.skill.name, each.skill.folder
        if each.why:
            left.append(Unfixed(name, folder, each.code, str(each.why).replace("\n", "\n    ")))
        else:
            plan.fixed.append(Fixed(name, folder, each.code, each.files))
            plan.skills.append(each.skill)
        plan.change.notes += map(str, each.notes)
    # A finding about a differing namesake would only repeat what is said of the copies.
    told = {each.skill.name for each in outcomes if each.code == "COPIES_DIFFER"}
    cured = {(each.skill.path, code) for each in outcomes for code in each.cured}
    plan.left = left + [
        each
        for each in plan.left
        if not (each.name in told and each.code in NAMESAKE_CODES)
        and (identity(each.path), each.code) not in cured
    ]
    plan.fixed.sort(key=lambda each: (each.name, each.path))


def keep_apart(scope: Scope, copy: Path, *, dry_run: bool, as_json: bool) -> None:
    with evidence_in(replace(scope, name=os.path.abspath(copy))) as evidence:
        skill = chosen_copy(evidence, os.path.abspath(copy)).skill
        change = plan_apart(evidence, skill)
    change_id = None if dry_run else apply_change(scope.config, change)
    if as_json:
        print_json({"change": change_id, "fixed": [], "left": []})
    elif change_id:
        say(f"{t('merges.apart', path=short_path(skill.folder))}\n{undo_hint(change_id)}")
    else:
        say(f"{render_change(change)}\n{t('switch.dry_run')}")
