"""Fills in the templates, and keeps each page inert and self-contained."""

import base64
import hashlib
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ...agents.registry import AGENTS
from ...base.masking import mask
from ...base.text import command_line, one_line, percent, printable, short_path
from ...base.times import local_time, parse_time
from ...checks.concerns import tally
from ...messages import Message, language, t
from ...suites.status import part_name
from ...triggers.status import describe_outcome
from ...versions.concerns import changed_files
from ..evals_text import arm_table, remark_text
from ..inventory import tokens
from ..inventory_text import account_of
from ..phrases import (
    headline,
    result_word,
    source_name,
    trigger_figures,
    trigger_method,
    usage_figures,
    verdict_word,
)
from ..suite_changes import comparison, differences, last_run_line, run_figures, run_warnings
from ..todo_text import command_of, likewise_line, subject_of
from .freshness import DAEMON_SHEET, PAGES_SHEET, stamp_of

_TEMPLATES = Path(__file__).with_name("templates")
_HELPERS = (
    *(t, tally, local_time, parse_time, part_name, one_line, short_path, describe_outcome),
    *(percent, trigger_figures, trigger_method, usage_figures, command_line, tokens, account_of),
    *(source_name, verdict_word, comparison, differences, last_run_line, run_figures, run_warnings),
    *(arm_table, headline, remark_text, changed_files, result_word),
    *(command_of, likewise_line, subject_of),
)


class RenderedPage(NamedTuple):
    html: str
    # A hash of all that the page shows, apart from the time at which it was drawn.
    stamp: str


def render(template: str, page: str, **values: object) -> RenderedPage:
    """Fills in a template. `page` is where the result will lie, from the reports folder."""
    root = "../" * page.count("/")
    sheets = f"{root}{PAGES_SHEET} {root}{DAEMON_SHEET}"
    source = _environment().get_template(template)
    html = source.render(root=root, lang=language(), key=stamp_of(page), sheets=sheets, **values)
    stamp = stamp_of(html[html.index("<main") :])
    return RenderedPage(html.replace("data-stamp", f'data-stamp="{stamp}"', 1), stamp)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_showable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    style, script = _read("page.css", "answers.css", "charts.css"), _read("page.js", "table.js")
    policy = (
        f"default-src 'none'; style-src {_hash_source(style)} 'self' file:;"
        f" script-src {_hash_source(script)}; base-uri 'none'; form-action 'none'"
    )
    inline = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    environment.globals.update({helper.__name__: helper for helper in _HELPERS} | inline)
    environment.globals.update(titles={name: agent.title for name, agent in AGENTS.items()})
    environment.filters.update(
        url=quote, prose=_prose, with_tilde=_with_tilde, number="{:,}".format
    )
    return environment


def _prose(text: str | Message) -> Markup:
    """Escapes the text, and sets the parts in backticks as code."""
    escaped = str(_inert(str(text)))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escaped))


def _with_tilde(command: str) -> str:
    """Shortens the command's paths, unless it has quotes, in which a shell expands no tilde."""
    return command if "'" in command else " ".join(map(short_path, command.split(" ")))


def _showable(value: object) -> object:
    """Masks secrets and drops control characters, some of which reorder the text around them."""
    if isinstance(value, Message):
        value = str(value)
    return _inert(value) if type(value) is str else value


# Most of the text on a skill's page is also on the page of every other skill.
@lru_cache(maxsize=4096)
def _inert(text: str) -> Markup:
    return escape(mask(text) if text.isprintable() else printable(text))


def _read(*names: str) -> str:
    return "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
