"""Reads the findings out of a report, in whatever layout its author chose."""

import re
from pathlib import Path

from ...base.errors import WardenError
from ...messages import message
from ..categories import Categories
from ..results import ParsedReport, ReportedIssue
from . import phrases
from .json_report import JSON_START, findings_in_json
from .outline import Node, outline
from .sections import findings_in_outline

LINE_LIMIT = 20_000
FINDING_LIMIT = 5000

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FENCE = re.compile(r"^(?:`{3,}|~{3,})[ \t]*+(\w*)[^\n`]*$", re.M)
_STRUCTURE = re.compile(r"^ *(?:#{1,6} |[-*+] |\d+[.)] |\|)", re.M)


def read_findings(text: str, categories: Categories, path: Path) -> ParsedReport:
    """Returns the findings. Raises for what a crashed run could leave, lest that pass as clean."""
    text = _unwrapped(_COLOUR.sub("", text).replace("\r", "\n"))
    if not text.strip():
        raise WardenError(message("scoring.report_empty", path=path))
    read = findings_in_json if JSON_START.match(text) else _findings_in_markdown
    reading = read(text, categories, path)
    if len(reading.findings) + len(reading.unclear) > FINDING_LIMIT:
        raise WardenError(message("scoring.too_many_findings", path=path, limit=FINDING_LIMIT))
    return reading


def _unwrapped(text: str) -> str:
    """Unwraps a report that an agent has put whole into a code fence."""
    fences = list(_FENCE.finditer(text))
    if len(fences) < 2:
        return text
    inside = text[fences[0].end() : fences[-1].start()]
    outside = text[: fences[0].start()] + text[fences[-1].end() :]
    is_report = fences[0][1].lower() in ("", "markdown", "md", "json", "text")
    return inside if is_report and not _STRUCTURE.search(outside) else text


def _findings_in_markdown(text: str, categories: Categories, path: Path) -> ParsedReport:
    if text.count("\n") > LINE_LIMIT or text.count("|") > 10 * LINE_LIMIT:
        raise WardenError(message("scoring.too_many_lines", path=path, limit=LINE_LIMIT))
    root = outline(text)
    reading = findings_in_outline(root, categories)
    if reading.findings:
        return reading
    if fenced := _json_under_a_title(root):
        return findings_in_json(fenced, categories, path)
    nodes = list(root.walk())
    has_structure = any(node.kind in ("heading", "item", "row") for node in nodes)
    if not (has_structure or any(phrases.says_nothing_found(node.text) for node in nodes)):
        raise WardenError(message("scoring.report_is_prose", path=path))
    # A run that stopped half way has no findings either, but does not say that it has none.
    lines = [" | ".join([node.text, *(v for _, v in node.cells)]).strip(" |") for node in nodes]
    cells = [f"{name}: {value}" for node in nodes for name, value in node.cells]
    doubts = [line for line in lines + cells if phrases.REJECTION.search(line)]
    doubts += [] if any(map(phrases.concludes, lines)) else lines[-1:]
    return ParsedReport([], reading.unclear or [ReportedIssue(None, line) for line in doubts])


def _json_under_a_title(root: Node) -> str | None:
    """Reads findings from fenced JSON, unless the text around calls the JSON a sample."""
    blocks = [node.text for node in root.walk() if node.kind == "code"]
    if any(phrases.SAMPLE.search(node.text) for node in root.walk() if node.kind != "code"):
        return None
    lists = (text for text in blocks if re.search(r'"(?:findings|category)"\s*:', text))
    return next(filter(JSON_START.match, lists), None)
