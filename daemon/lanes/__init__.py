"""The lanes. Each is a folder with some of these files, which are found by their names:

- `lane.py`: its `Lane` classes, which say when the work happens
- `records.py`: its `Records` class, and the topics of its concerns
- `jobs.py`: what it has the worker do
- `section.py`: its `Section` class, which fills its part of a skill's report
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

NAMES = (
    "checks",
    "triggers",
    "feedback",
    "suites",
    "usage",
    "versions",
    "alerts",
    "questions",
    "dashboard",
)

T = TypeVar("T")


def classes_in(file: str, base: type[T]) -> list[type[T]]:
    """The subclasses of `base` that the lanes define in their files of that name."""
    names = [f"{__name__}.{lane}.{file}" for lane in NAMES]
    if file == "records":
        names = [f"skillwarden.daemon.store.{lane}" for lane in NAMES]
    return [
        value
        for name in filter(find_spec, names)
        for value in vars(import_module(name)).values()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == name
    ]
