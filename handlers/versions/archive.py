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
from ..base.files import MB, read_bytes, write_atomically
from ..messages import message
from .content import Content, File
from .timeline import Period, Timeline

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


class _Stored(msgspec.Struct):
    timeline: Timeline
    packed: dict[str, _Packed]


_encode = msgspec.msgpack.Encoder(enc_hook=str).encode
_decode = msgspec.msgpack.Decoder(_Stored, dec_hook=lambda _, path: Path(path)).decode
_decode_content = msgspec.msgpack.Decoder(Content).decode


@dataclass
class Archive:
    file: Path
    timeline: Timeline
    _packed: dict[str, _Packed]

    @classmethod
    def load(cls, file: Path) -> "Archive":
        try:
            stored = _decode(read_bytes(file, _READ_LIMIT))
            if not stored.timeline.periods:
                raise ValueError("periods: []")
        except (ValueError, TypeError) as error:
            raise DamagedArchiveError(file, error) from error
        return cls(file, stored.timeline, stored.packed)

    def save(self, *, durable: bool = True) -> None:
        write_atomically(self.file, _encode(_Stored(self.timeline, self._packed)), durable=durable)

    @property
    def size(self) -> int:
        return sum(len(each.data) for each in self._packed.values())

    def content(self, version: str) -> Content:
        return _decode_content(self._unpack(version))

    def add(self, period: Period, content: Content) -> None:
        whole, periods = _encode(content), self.timeline.periods
        if periods:
            replaced = periods[-1].version
            self._packed[replaced] = _Packed(period.version, pack(self._unpack(replaced), whole))
        self._packed[period.version] = _Packed(None, pack(whole, b""))
        periods.append(period)
        # Two always stay, so that the latest change can be undone.
        while len(periods) > 2 and (len(periods) > MOST_VERSIONS or self.size > ARCHIVE_SIZE_LIMIT):
            # Changes to mere data go first, or a skill's own log would push out its edits.
            self.drop(next((n for n, p in enumerate(periods[:-2]) if n and not p.is_edit), 0))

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
