"""Reads other programs' JSON into values that can be stored, shown and written again."""

import json
import math
from typing import Any

from ..messages import t

NESTING_LIMIT = 100
_LARGEST_AMOUNT = 1e12


def load_json(text: str | bytes) -> Any:
    """Parses JSON, with None for NaN and "?" for a lone surrogate. Raises only ValueError."""
    try:
        value = json.loads(text, parse_constant=lambda _: None, parse_float=_finite)
    except RecursionError as error:
        raise ValueError(t("files.nested_too_deeply", limit=NESTING_LIMIT)) from error
    return well_formed(value)


def well_formed(value: Any) -> Any:
    """Returns the value without lone surrogates. Raises ValueError if it is nested too deeply."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(NESTING_LIMIT):
        if not level:
            break
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, (dict, list))]
    if level:
        raise ValueError(t("files.nested_too_deeply", limit=NESTING_LIMIT))
    text = json.dumps(value, ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError:
        return json.loads(text.encode(errors="replace"))
    return value


def is_amount(value: object) -> bool:
    """Returns whether the value is a number to compute with, unlike NaN or a 400-digit count."""
    return isinstance(value, (int, float)) and abs(value) < _LARGEST_AMOUNT


def _finite(written: str) -> float | None:
    number = float(written)
    return number if math.isfinite(number) else None
