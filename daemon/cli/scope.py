"""Loads the config for a command, and opens the evidence in its scope."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...handlers.base.text import shell_word
from ...handlers.messages import PROGRAM, locale_language, set_language, set_program
from ...handlers.platform.folders import default_config
from ..config.settings import Config, ConfigSource
from ..services.scope import Scope
from .output import warn

if TYPE_CHECKING:
    from ..services.current import CurrentEvidence


def config_source() -> ConfigSource:
    source = ConfigSource.choose(click.get_current_context().obj)
    # Also when a variable named it, as the command may be pasted into a shell that lacks that.
    if source.path != default_config():
        set_program(f"{PROGRAM} --config {shell_word(source.path)}")
    return source


def load_config() -> Config:
    config = config_source().load()
    # Asking the locale once saves asking it for every message.
    set_language(config.language or locale_language())
    # No command should see, or build on, one half of a change.
    if os.path.lexists(config.journal_dir / "pending"):
        from .changing import roll_back_interrupted

        roll_back_interrupted(config)
    return config


def whole_scope(name: str | None = None) -> Scope:
    return Scope(load_config(), Path.cwd(), name=name)


def evidence_in(scope: Scope) -> "AbstractContextManager[CurrentEvidence]":
    from ..services.current import current_evidence

    return current_evidence(scope, lambda warning: warn(str(warning)))
