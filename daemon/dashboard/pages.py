"""Writes the dashboard's pages."""

import threading

from ...handlers.files import write_atomically
from ...handlers.notify.notice import worst_first
from ...handlers.reports.paths import dashboard_index
from ..config import Config
from ..store.state import reading


def write_dashboard(cancel: threading.Event, config: Config) -> None:
    from html import escape

    with reading(config.state_dir) as state:
        concerns = worst_first(list(state.concerns.everything().values()))
    items = "".join(f"<li>{escape(each.title)}</li>" for each in concerns)
    page = f'<!doctype html><meta charset="utf-8"><title>skillwarden</title><ul>{items}</ul>'
    write_atomically(dashboard_index(config.reports_dir), page)
