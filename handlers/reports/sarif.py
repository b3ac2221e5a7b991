"""Writes findings as SARIF 2.1.0, for code scanning."""

import os
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..checks.checker import RULES
from ..checks.finding import WORST_FIRST, Checked, Finding
from ..checks.rule import Rule
from ..messages import t

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {
    "error": "error",
    "high": "error",
    "warning": "warning",
    "medium": "note",
    "info": "note",
}
# GitHub shows a score from 7 as high, one from 4 as medium, and the rest as low.
_SECURITY_SCORES = {"high": "8.0", "medium": "5.0"}
_LOW_SCORE = "2.0"


def sarif_log(results: Sequence[Checked], version: str, base: Path) -> dict[str, Any]:
    """Returns the SARIF log. Paths start at `base`, so that they match a checkout's."""
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for checked in results:
        for finding in checked.findings:
            by_code[finding.code].append(finding)
    known = {rule.code: rule for rule in RULES}
    rules = [_rule(known[code], findings) for code, findings in sorted(by_code.items())]
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "skillwarden", "version": version, "rules": rules}},
                "results": [_result(each, f, base) for each in results for f in each.findings],
            }
        ],
    }


def _rule(rule: Rule, findings: list[Finding]) -> dict[str, Any]:
    """Describes a rule. GitHub has one security score for a rule, so the worst finding sets it."""
    worst = min(findings, key=lambda each: WORST_FIRST.index(each.severity))
    why = t(f"{rule.area}.{rule.code}_why")
    properties: dict[str, object] = {"tags": ["maintainability"]}
    if rule.area == "security":
        score = _SECURITY_SCORES.get(worst.severity, _LOW_SCORE)
        properties = {"tags": ["security"], "security-severity": score}
    return {
        "id": rule.code,
        "shortDescription": {"text": f"{rule.code}: {why}"},
        "fullDescription": {"text": why},
        "help": {"text": worst.fix},
        "defaultConfiguration": {"level": _LEVELS[worst.severity]},
        "properties": properties,
    }


def _result(checked: Checked, finding: Finding, base: Path) -> dict[str, Any]:
    path = Path(checked.path, finding.file)
    inside = path.is_relative_to(base)
    uri = quote(os.fsencode(path.relative_to(base))) if inside else path.as_uri()
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": max(finding.line, 1)}}
    # It holds no line number, so an alert stays the same one when lines move.
    fingerprint = blake2b(f"{uri} {finding.identity}".encode(), digest_size=8).hexdigest()
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": {"text": f"{finding.message} {finding.fix}"},
        "locations": [{"physicalLocation": place}],
        # GitHub reads no other key.
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:1"},
        "properties": {"severity": finding.severity, "skill": checked.name},
    }
