"""Stores all the kept versions of one skill in one file.

The latest version is compressed whole, and an older one as its difference from its successor.
So an edit costs little more than its own size, and the oldest can go without touching the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import zstandard

from ..base.errors import WardenError
from ..base.files import MB
from ..messages import message
from . import archive_files
from .content import Capture, Content, File
from .timeline import Cause, LostEdit, Period, Timeline, new_period

MOST_VERSIONS = 200
ARCHIVE_SIZE_LIMIT = 32 * MB
_READ_LIMIT = 4 * ARCHIVE_SIZE_LIMIT
# Wide enough to find any part of the largest version in another. zstd narrows it for small ones.
_WIDE = zstandard.ZstdCompressionParameters(
    compression_level=3, window_log=25, hash_log=22, write_checksum=True
)


class DamagedArchiveError(WardenError):
    def __init__(self, file: Path, cause: Exception) -> None:
        super().__init__(message("versions.damaged", path=file, cause=cause))


class _Packed(msgspec.Struct, array_like=True):
    # The version that it is a difference from, if any.
    base: str | None
    data: bytes


class Installed(msgspec.Struct, frozen=True):
    """How a skill stood with its installer when its latest version was kept."""

    # Both are empty if no installer has a record of the skill.
    source: str
    mark: str
    # The version that the installer last wrote, or else the first that was seen.
    base: str
    folder: str
    inode: str | None
    # The digests of the powers that its plugin has outside its skills.
    plugin_powers: list[str]


class _Stored(msgspec.Struct):
    timeline: Timeline
    packed: dict[str, _Packed]
    installed: Installed | None = None


_encode = msgspec.msgpack.Encoder(enc_hook=str).encode
_decode = msgspec.msgpack.Decoder(_Stored, dec_hook=lambda _, path: Path(path)).decode
_decode_content = msgspec.msgpack.Decoder(Content).decode


@dataclass
class Archive:
    file: Path
    timeline: Timeline
    _packed: dict[str, _Packed]
    installed: Installed | None = None

    @classmethod
    def load(cls, file: Path) -> "Archive":
        try:
            stored = _decode(archive_files.read(file, _READ_LIMIT))
            if not stored.timeline.periods:
                raise ValueError("periods: []")
        except (ValueError, TypeError) as error:
            raise DamagedArchiveError(file, error) from error
        return cls(file, stored.timeline, stored.packed, stored.installed)

    def save(self, *, durable: bool = True) -> None:
        stored = _Stored(self.timeline, self._packed, self.installed)
        archive_files.write(self.file, _encode(stored), durable=durable)

    @property
    def size(self) -> int:
        return sum(len(each.data) for each in self._packed.values())

    def content(self, version: str) -> Content:
        return _decode_content(self._unpack(version))

    def sides_of(self, lost: LostEdit) -> tuple[Content | None, Content | None]:
        """Returns the versions before and after an overwritten edit, as far as they are kept."""
        base, edited = (
            self.content(each) if each in self._packed else None
            for each in (lost.base, lost.edited)
        )
        return base, edited

    def spare_positions(self) -> list[int]:
        """Returns the positions of the replaced periods whose versions no merge will need."""
        needed = {v for each in self.timeline.open_edits for v in (each.base, each.edited)}
        if self.installed and self.installed.mark:
            needed.add(self.installed.base)
        periods = self.timeline.periods
        last = {period.version: position for position, period in enumerate(periods)}
        return [
            position
            for position, period in enumerate(periods[:-1])
            if period.version not in needed or last[period.version] != position
        ]

    def note(self, reading: Capture, cause: Cause) -> Period:
        """Makes the reading the latest version."""
        periods = self.timeline.periods
        before = self.content(periods[-1].version) if periods else Content()
        self.add(period := new_period(self.timeline, before, reading, cause), reading.content)
        return period

    def add(self, period: Period, content: Content) -> None:
        whole, periods = _encode(content), self.timeline.periods
        if periods:
            replaced = periods[-1].version
            self._packed[replaced] = _Packed(period.version, pack(self._unpack(replaced), whole))
        self._packed[period.version] = _Packed(None, pack(whole, b""))
        periods.append(period)
        # Two always stay, so that the latest change can be undone.
        while len(periods) > 2 and (len(periods) > MOST_VERSIONS or self.size > ARCHIVE_SIZE_LIMIT):
            spare = [n for n in self.spare_positions() if n < len(periods) - 2] or [0]
            # Changes to mere data go first, or a skill's own log would push out its edits.
            self.drop(next((n for n in spare if n and not periods[n].is_edit), spare[0]))

    def rewrite(self, change: Callable[[str, File], File]) -> bool:
        """Passes each file of each version through `change`, and returns whether any differs."""
        packed: dict[str, _Packed] = {}
        base, successor, differs = None, b"", False
        for version in self.timeline.versions:
            stored = self.content(version)
            files = {path: change(path, file) for path, file in stored.files.items()}
            content = Content(files, stored.folder_modes)
            whole, differs = _encode(content), differs or content != stored
            packed[version] = _Packed(base, pack(whole, successor))
            base, successor = version, whole
            for period in self.timeline.stays_of(version):
                period.note_left_out(content)
        self._packed = packed
        return differs

    def drop(self, position: int) -> None:
        periods = self.timeline.periods
        version = periods.pop(position).version
        if version in self.timeline.versions:
            return
        base = self._packed[version].base
        for other in [each for each, packed in self._packed.items() if packed.base == version]:
            data = pack(self._unpack(other), self._unpack(base) if base else b"")
            self._packed[other] = _Packed(base, data)
        del self._packed[version]
        for period in periods:
            if period.emptied_from == version:
                period.emptied_from = periods[position - 1].version if position else None

    def _unpack(self, version: str) -> bytes:
        whole = b""
        try:
            chain = [self._packed[version]]
            while (base := chain[-1].base) and len(chain) <= len(self._packed):
                chain.append(self._packed[base])
            for each in reversed(chain):
                whole = unpack(each.data, whole)
        except (KeyError, zstandard.ZstdError) as error:
            raise DamagedArchiveError(self.file, error) from error
        return whole


def pack(whole: bytes, base: bytes) -> bytes:
    """Compresses `whole` to its difference from `base`."""
    packer = zstandard.ZstdCompressor(dict_data=_as_dictionary(base), compression_params=_WIDE)
    return packer.compress(whole)


def unpack(packed: bytes, base: bytes) -> bytes:
    return zstandard.ZstdDecompressor(_as_dictionary(base)).decompress(packed)


def _as_dictionary(base: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT) if base else None
