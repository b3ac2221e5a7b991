"""skill-registry.json. Entries stay undecoded until needed, as their histories are most of it."""

import codecs
import json
import time
from pathlib import Path
from typing import Any

import msgspec

from ..base.errors import WardenError
from ..base.files import MB, read_bytes, signature
from ..base.json_values import load_json
from ..base.text import one_line
from ..messages import message, t
from .verdicts import BROKEN, NEEDS_IMPROVEMENT, normal_verdict

REGISTRY_LIMIT = 128 * MB
WORKSPACE = "workspace"
LOCAL = "local"
ENTRIES_KEY = "installed_skills"
# Other tools rewrite the file in place. Invalid for this long with no write, it is not torn.
SETTLE_SECONDS = 2.0


class InvalidRegistryError(WardenError):
    """The file is being rewritten, or is damaged."""

    def __init__(self, path: Path, cause: object) -> None:
        self.cause = one_line(str(cause), 200)
        super().__init__(message("library.invalid_registry", path=path, cause=self.cause))


class Feedback(msgspec.Struct, gc=False):
    verdict: str = ""
    timestamp: str | None = None
    note: str | None = None
    refined: bool | None = False
    # skillwarden's own key, for a problem that opens again if its version comes back.
    closed_by_restore: bool | None = False
    # skillwarden's own key, which tells namesakes apart.
    skill_id: str | None = None

    def __post_init__(self) -> None:
        self.verdict = normal_verdict(self.verdict)

    @property
    def is_problem(self) -> bool:
        return self.verdict in (NEEDS_IMPROVEMENT, BROKEN)

    @property
    def is_open(self) -> bool:
        return self.is_problem and not self.refined


class Entry(msgspec.Struct):
    name: str
    source_repo: str | None = None
    source_path: str | None = None
    installed_at: str | None = None
    # skillwarden's own key, for a folder that is not in the `skills` beside this registry.
    installed_path: str | None = None
    # skillwarden's own key: the skills of this name that the person said belong to their projects.
    project_only: list[str] | None = None
    # Only the ledger sets this: other projects' skills that a promotion would hide.
    would_hide: list[str] | None = None
    pending_refinement: bool | None = False
    refine_threshold: int | None = None
    metrics: dict[str, Any] | None = None
    feedback_history: list[Feedback] | None = None

    def __post_init__(self) -> None:
        self.name = self.name.strip()
        if self.source_repo and (word := self.source_repo.strip().lower()) in (WORKSPACE, LOCAL):
            self.source_repo = word

    @property
    def history(self) -> list[Feedback]:
        return self.feedback_history or []

    @property
    def on_trial(self) -> bool:
        return self.source_repo == WORKSPACE


class Registry(msgspec.Struct, frozen=True):
    path: Path
    raw_entries: list[msgspec.Raw]
    # The whole document with an empty list of entries: other tools' keys, in their order.
    frame: dict[str, Any]

    def entry_at(self, position: int) -> Entry:
        try:
            return decode_entry(self.raw_entries[position])
        except (ValueError, RecursionError) as error:
            cause = f"{ENTRIES_KEY}[{position}]: {error}"
            raise InvalidRegistryError(self.path, cause) from error

    def plain_entry_at(self, position: int) -> dict[str, Any]:
        """Returns the entry with all its keys, for a writer."""
        self.entry_at(position)
        try:
            return load_json(bytes(self.raw_entries[position]))
        except ValueError as error:
            raise InvalidRegistryError(self.path, f"{ENTRIES_KEY}[{position}]: {error}") from error

    def positions(self) -> dict[str, int]:
        """Maps names to positions. Of two entries with one name, writers update the first."""
        positions: dict[str, int] = {}
        for position, raw in enumerate(self.raw_entries):
            try:
                name = _decode_name(raw).name.strip()
            except (ValueError, RecursionError):
                name = self.entry_at(position).name  # raises, with the place
            positions.setdefault(name, position)
        return positions

    def entries(self) -> dict[str, Entry]:
        return {name: self.entry_at(position) for name, position in self.positions().items()}


class _Named(msgspec.Struct):
    name: str


decode_entry = msgspec.json.Decoder(Entry, strict=False).decode
_decode_name = msgspec.json.Decoder(_Named).decode
_decode_shallow = msgspec.json.Decoder(
    dict[str, list[msgspec.Raw] | dict[str, msgspec.Raw] | str | int | float | bool | None]
).decode


def read_registry(path: Path) -> Registry:
    return parse_registry(path, read_bytes(path, REGISTRY_LIMIT).removeprefix(codecs.BOM_UTF8))


def parse_registry(path: Path, content: bytes) -> Registry:
    try:
        document = _decode(content)
        _ensure_utf8(content)
        frame = load_json(msgspec.json.encode(document | {ENTRIES_KEY: []}))
    except UnicodeDecodeError as error:
        line = content.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InvalidRegistryError(path, t("library.registry_not_utf8", line=line)) from error
    except (ValueError, RecursionError) as error:
        raise InvalidRegistryError(path, error) from error
    raw_entries = document.get(ENTRIES_KEY) or []
    if not isinstance(raw_entries, list):
        raise InvalidRegistryError(path, t("library.entries_not_list", key=ENTRIES_KEY))
    return Registry(path, raw_entries, frame)


def read_settled_registry(path: Path) -> Registry:
    """Reads a registry, and waits for a writer that is half-way through it."""
    give_up = time.monotonic() + 5 * SETTLE_SECONDS
    while True:
        try:
            return read_registry(path)
        except InvalidRegistryError:
            written = signature(path)
            quiet_for = abs(time.time() - written[2] / 1e9) if written else 0
            if quiet_for > SETTLE_SECONDS or time.monotonic() > give_up:
                raise
            time.sleep(0.05)


def _ensure_utf8(content: bytes) -> None:
    """Raises for bytes that msgspec passed over undecoded. In pieces, as the file can be large."""
    if not content.isascii():
        decoder = codecs.getincrementaldecoder("utf-8")()
        for start in range(0, len(content), MB):
            decoder.decode(content[start : start + MB])


def _decode(content: bytes) -> dict[str, Any]:
    try:
        return _decode_shallow(content)
    except msgspec.DecodeError as error:
        if "truncated" in str(error):
            raise
    # Python's parser names the line of a mistake, and takes the NaN and the lone surrogates
    # that Python's own writer produces.
    document = json.loads(content.decode(), parse_constant=lambda _: None)
    return _decode_shallow(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
