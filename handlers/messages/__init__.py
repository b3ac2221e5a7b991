"""The message catalogue: all text for people, in English and Japanese.

`t("files.missing", path=p)` reads `missing.en` or `missing.ja` from `files.toml` beside this
module. A message with a `count` may add `en_one` for the singular.
"""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["en", "ja"]

_chosen: Language | None = None


def set_language(chosen: Language | None) -> None:
    """Choose the language of the whole process; None follows the locale."""
    global _chosen
    _chosen = chosen


def language() -> Language:
    if _chosen:
        return _chosen
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, variables)), "")
    return "ja" if locale.startswith("ja") else "en"


def t(key: str, /, **values: object) -> str:
    area, name = key.split(".")
    forms = catalogue(area)[name]
    form = language()
    if values.get("count") == 1 and f"{form}_one" in forms:
        form = f"{form}_one"
    return forms[form].format(**values)


@cache
def catalogue(area: str) -> dict[str, dict[str, str]]:
    # One file an area, read on first use, keeps short commands quick.
    return tomllib.loads(Path(__file__).with_name(f"{area}.toml").read_text(encoding="utf-8"))
