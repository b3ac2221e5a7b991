"""Adds drafted cases to a skill's evals.json."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.masking import mask_data
from ..evals.cases import USUAL_EVALS, find_evals, read_cases
from ..improving.lessons import NewCase
from .change import Change


def plan_cases(change: Change, skill: Path, name: str, cases: Sequence[NewCase]) -> bool:
    """Plans the new cases, or returns False if the skill's evals have another form or place."""
    path = skill / USUAL_EVALS
    if find_evals(skill) not in (None, path):
        return False
    if (content := change.read(path)) is not None:
        read_cases(path, skill)  # raises for a file that is damaged
    data: Any = {"skill_name": name, "evals": []} if content is None else json.loads(content)
    entries = data.get("evals", data.get("cases")) if isinstance(data, dict) else data
    if not isinstance(entries, list):
        return False
    ids = [str(entry.get("id")) for entry in entries]
    # A case without an id is known by its position.
    last = max([len(entries), *(int(each) for each in ids if each.isdecimal())])
    key = "assertions" if any("assertions" in entry for entry in entries) else "expectations"
    known = [entry.get("prompt") for entry in entries]
    drafted = mask_data([{"prompt": case.prompt, key: case.assertions} for case in cases])
    if new := [each for each in drafted if each["prompt"] not in known]:
        for number, each in enumerate(new, last + 1):
            entries.append({"id": number, **each, "source": "model-labelled"})
        text = json.dumps(data, ensure_ascii=False, indent=2) + "\n"
        ending = "\r\n" if b"\r\n" in (content or b"") else "\n"
        change.write(path, text.replace("\n", ending).encode(errors="backslashreplace"))
    return True
