"""Reads the findings out of a tidy report, and sets aside all that rules cannot be sure of."""

import re
from pathlib import Path

from ...base.errors import WardenError
from ...base.text import without_colours
from ...messages import message
from ..categories import Categories
from ..results import ParsedReport
from .json_report import JSON_START, read_json
from .outline import outline
from .sections import ReportReader

LINE_LIMIT = 20_000
FINDING_LIMIT = 5000

_WHOLLY_FENCED = re.compile(r"\s*+`{3,}+(?:markdown|md|json|text)? *\n(.*\n)`{3,}+\s*+", re.S)


def read_findings(text: str, categories: Categories, path: Path) -> ParsedReport:
    """Returns the findings. Raises for what a crashed run could leave, lest that pass as clean."""
    text = without_colours(text).replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _WHOLLY_FENCED.fullmatch(text):
        text = fenced[1]
    reader = ReportReader(categories)
    if JSON_START.match(text):
        read_json(text, reader, path)
    elif text.count("\n") > LINE_LIMIT or text.count("|") > 10 * LINE_LIMIT:
        raise WardenError(message("scoring.too_many_lines", path=path, limit=LINE_LIMIT))
    else:
        reader.read(outline(text))
    if (report := reader.result()) is None:
        key = "scoring.report_no_result" if text.strip() else "scoring.report_empty"
        raise WardenError(message(key, path=path))
    if len(report.findings) > FINDING_LIMIT:
        raise WardenError(message("scoring.too_many_findings", path=path, limit=FINDING_LIMIT))
    return report
