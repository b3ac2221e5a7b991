"""Keeps the skills' reports up with their uses."""

import asyncio

from ....handlers.usage.coverage import Coverage, is_known, is_off
from ...services.publishing import publish_names
from ...store.checks import StoredCatalog
from ...store.usage import Shown, UsageRecords
from ..context import Context


def note_coverage(context: Context) -> None:
    """Marks the skills whose usage became known or unknown, or was forgotten."""
    records = UsageRecords(context.database)
    # Without the counts and times, which change with every conversation.
    coverage = {a: Coverage(each.state) for a, each in records.coverage(context.config).items()}
    before, now = records.shown(), Shown(coverage, records.progress().forgotten_at)
    if now == before:
        return
    for_all = now.forgotten_at != before.forgotten_at or is_off(coverage) != is_off(before.coverage)
    with context.database.transaction():
        records.stored_shown.put(now)
        for skill in StoredCatalog(context.database).all():
            if for_all or is_known(skill, coverage) != is_known(skill, before.coverage):
                records.unpublished.put(skill.name, name=str(skill.path))


async def publish_uses(context: Context) -> None:
    waiting, catalog = UsageRecords(context.database).unpublished, StoredCatalog(context.database)
    for folder, name in waiting.within().items():
        skill = catalog.by_path.get(name=folder)
        with context.database.transaction():
            waiting.delete(name=folder)
            # A folder that the catalog lacks may be a plugin's earlier version.
            for each in [skill] if skill else catalog.named(name):
                publish_names(context, each.names)
        await asyncio.sleep(0)
