"""Reads a piece of a transcript again at the moment when a person asks. Nothing here is stored."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..agents.transcripts.corrections import is_correction
from ..agents.transcripts.use import LinePlace, TranscriptFormat, Use
from ..base.files import open_regular
from ..base.masking import mask
from ..base.text import one_line
from .alerts import last_failure
from .line_splitter import LineSplitter, opened_at
from .sources import database_of, format_of

_LONGEST_TEXT = 20_000
_LONGEST_ERROR = 160
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What the agent or the script's runtime puts around the script's own words.
_WRAPPING = re.compile(r"Exit code \d+|<.*exit code \d+>|Node\.js v\S+|at .*:\d+\)?|\W*")
_ERROR = re.compile(
    r"(?i)error|exception|fatal|fail|not found|no such|denied|cannot|missing|invalid|エラー|失敗"
)
# In a skill these are mostly samples, which `mask` keeps. In a command that was run they are real.
_PASSWORD_OPTION = re.compile(
    r"(--(?:password|token|api-key) |\bsshpass -p ?|"
    r"\b(?:mysql|mariadb)\w*+ [^\n|;]{0,200}?(?<= )-p|"
    r"\bcurl [^\n|;]{0,200}?(?<= )(?:-u|--user) [^\s:]{1,64}:)(?![a-z]+[.,]?(?:\s|$))[^\s-]\S{5,}"
)


class Exchange(Struct, frozen=True):
    """A use that the person corrected. The texts are masked, and None where they are lost."""

    use: Use
    request: str | None
    answer: str | None
    correction: str


def prompt_at(agent: str, place: LinePlace) -> str | None:
    """Returns the user's prompt at that place, or None if the transcript cannot be read."""
    return next(_texts(agent, place, lambda reader: reader.prompt_in), None)


def script_error(uses: Sequence[Use]) -> str | None:
    """Returns the masked error line of a skill's script, if the script's latest run failed."""
    if not ((use := last_failure(uses)) and use.failure):
        return None
    output = next(_texts(use.agent, use.failure, lambda reader: reader.output_in), "")
    # Masked as a whole, since a key may span lines.
    lines = map(str.strip, mask(_COLOUR.sub("", output)).splitlines())
    own = [line for line in lines if not _WRAPPING.fullmatch(line)]
    telling = [line for line in own if _ERROR.search(line)] or own
    return one_line(telling[-1], _LONGEST_ERROR) if telling else None


def corrected_exchanges(uses: Sequence[Use]) -> list[Exchange]:
    """Returns the corrected uses that the transcripts still hold, newest first."""
    exchanges = []
    for use in reversed(uses):
        if not (place := use.correction):
            continue
        if not is_correction(correction := prompt_at(use.agent, place) or ""):
            continue
        request, answers = None, []
        if use.request and use.request.file == place.file:
            request = prompt_at(use.agent, use.request)
            answers = [*_texts(use.agent, use.request, lambda r: r.reply_in, place.offset)]
        answer = _masked(answers[-1]) if answers else None
        exchanges.append(Exchange(use, request and _masked(request), answer, _masked(correction)))
    return exchanges


def _masked(text: str) -> str:
    return mask(text)[:_LONGEST_TEXT]


def _texts(
    agent: str,
    start: LinePlace,
    choose: Callable[[TranscriptFormat], Callable[[bytes], str | None]],
    stop: int = 0,
) -> Iterator[str]:
    """Yields the chosen kind of text from the line at `start`, and from those before `stop`."""
    lines = _lines(agent, Path(start.file), start.offset, max(stop, start.offset + 1))
    # The formats are undocumented, and the file may be gone or a damaged archive.
    with suppress(Exception):
        text_in = choose(format_of(agent))
        for text in filter(None, (text_in(line) for _, line in lines)):
            yield _PASSWORD_OPTION.sub(r"\1********", text)


def _lines(agent: str, path: Path, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
    if database := database_of(agent):
        yield from database.lines(path.parent, path.name, start, stop)
    else:
        with open_regular(path) as file:
            yield from LineSplitter(opened_at(file, path, start), start, stop)
