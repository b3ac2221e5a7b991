"""Reads the config's [[suite]] tables. suites.md and evals.md in docs/reference explain them."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Annotated, Any

from msgspec import Meta, structs

from ..base.errors import WardenError
from ..base.schedule import check_schedule
from ..base.schema import convert_table
from ..base.text import one_line
from ..evals.settings import RunSettings
from ..messages import message
from .places import OWN_REPORT, TRUTHS, fixtures_beside, fixtures_inside

MOST_RUNS = 100
_USUAL_UNIT_TESTS = "tests/run-tests.sh"
_FIXTURE_KEYS = ("fixtures", "ground_truths", "default_fixture", "prompt", "report")
_EVAL_KEYS = ("min_pass_rate", "allow_commands", "invoke")


class Suite(RunSettings, frozen=True):
    fixtures: Path | None = None
    ground_truths: Path | None = None
    default_fixture: str | None = None
    unit_tests: list[str] | None = None
    prompt: str | None = None
    report: str = ".docstore/sync-report.md"
    runs: Annotated[int, Meta(ge=1, le=MOST_RUNS)] = 1
    schedule: str | None = None
    on_change: bool = False

    @property
    def fixtures_dir(self) -> Path:
        return self.fixtures or fixtures_beside(self.skill)

    @property
    def truths_dir(self) -> Path:
        return self.ground_truths or self.fixtures_dir.parent / TRUTHS

    @property
    def materials(self) -> list[Path]:
        """Returns the folders that hold the fixtures and ground truths, or the cases."""
        if not self.evals:
            return [self.fixtures_dir, self.truths_dir]
        # A folder above the skill holds much else.
        return [] if self.skill.is_relative_to(self.evals.parent) else [self.evals.parent]

    def truth_of(self, fixture: str) -> Path:
        return self.truths_dir / f"{fixture}.json"

    def unit_test_command(self) -> list[str]:
        if self.unit_tests is not None:
            return self.unit_tests
        return ["bash", _USUAL_UNIT_TESTS] if self._has_tests and not self.evals else []

    @property
    def leaves_out_tests(self) -> bool:
        """Tells whether the skill has tests that do not run, although nobody turned them off."""
        return self._has_tests and self.unit_tests is None and not self.unit_test_command()

    @property
    def _has_tests(self) -> bool:
        return os.path.exists(self.skill / _USUAL_UNIT_TESTS)


class UnconfiguredSuite(Suite, frozen=True):
    """A suite that lies with its skill, and has no entry in the config."""

    def unit_test_command(self) -> list[str]:
        # A skill's own tests run outside the sandbox, so only the config can ask for them.
        return []


def read_suites(
    tables: Sequence[dict[str, Any]], source: Path
) -> tuple[dict[str, Suite], dict[str, WardenError]]:
    """Returns the valid suites and the errors of the invalid ones, both keyed by name."""
    suites: dict[str, Suite] = {}
    broken: dict[str, WardenError] = {}
    for number, table in enumerate(tables, 1):
        written = table.get("name")
        name = one_line(written if written and isinstance(written, str) else f"#{number}")
        try:
            if name in suites or name in broken:
                suites.pop(name, None)
                raise WardenError(message("suite.named_twice", path=source, name=name))
            suites[name] = _read_suite(table, name, source)
        except WardenError as error:
            broken[name] = error
    return suites, broken


def _read_suite(table: dict[str, Any], name: str, source: Path) -> Suite:
    prefix = f"suite[{name}]."
    suite = convert_table(table, Suite, source, prefix)
    for key in _FIXTURE_KEYS if suite.evals else _EVAL_KEYS:
        if key in table:
            mistake = "evals.fixture_key" if suite.evals else "evals.eval_key"
            raise WardenError(message(mistake, path=source, key=prefix + key))
    report = PurePath(suite.report)
    mistakes = {
        "needs_command": suite.agent is None and not suite.command,
        "unused_command": suite.agent is not None and bool(suite.command),
        "report_outside": report.is_absolute() or ".." in report.parts or not report.name,
    }
    for mistake, made in mistakes.items():
        if made:
            raise WardenError(message(f"suite.{mistake}", path=source, key=prefix))
    schedule = None if (suite.schedule or "").strip().lower() in ("", "none") else suite.schedule
    if schedule:
        check_schedule(schedule, source, f"{prefix}schedule")
    if not (suite.evals or suite.fixtures) and (own := fixtures_inside(suite.skill)):
        suite = structs.replace(suite, fixtures=own, report=table.get("report", OWN_REPORT))
    command = [_locate(word, source.parent) for word in suite.command]
    return structs.replace(suite, name=name, command=command, schedule=schedule)


def _locate(word: str, folder: Path) -> str:
    """Makes a script's path absolute, since the config names it relative to `folder`."""
    path = folder / os.path.expanduser(word)
    names_a_script = "/" in word or path.suffix in (".py", ".sh", ".js", ".mjs")
    return os.path.abspath(path) if names_a_script and os.path.isfile(path) else word
