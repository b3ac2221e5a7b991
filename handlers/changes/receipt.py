"""What the journal keeps of one change, and the change that takes that one back.

A file's old bytes are stored as their difference from the new ones, and are encrypted with a key
made from the new ones, of which only a digest is stored. So there is no key to keep or to lose.
"""

import json
import os
import time
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from ..base.errors import RefusalError
from ..messages import message
from ..versions.archive import pack, unpack
from .change import Change, Choice, Edit, EntryEdit, Node, is_folder, read_nodes
from .entry_edits import revert_entries
from .writer import has_moved

# Each key encrypts one message, because a receipt has its own salt and names a path only once.
_NONCE = bytes(12)


class _Step(Struct, array_like=True):
    path: bytes
    # Each has a digest in place of its data.
    before: Node | None
    after: Node | None
    sealed: bytes


class Receipt(Struct):
    id: str
    time: float
    command: str
    salt: bytes
    steps: list[_Step] = []
    sealed_entries: bytes = b""
    choices: list[Choice] = []
    undone: bool = False
    # The real folders of the skills that it edits, whose linked files may lie anywhere.
    skills: list[bytes] = []

    @classmethod
    def of(cls, change: Change) -> "Receipt":
        receipt = cls(os.urandom(4).hex(), time.time(), change.command, os.urandom(16))
        for path, before, after in change.edits:
            name, new = os.fsencode(path), after.data if after else b""
            sealed = receipt._seal(before.data, name, new) if before else b""
            receipt.steps.append(_Step(name, receipt._stamp(before), receipt._stamp(after), sealed))
        entries = json.dumps(msgspec.to_builtins(change.entries)).encode()
        receipt.sealed_entries = receipt._seal(entries)
        receipt.choices = change.choices
        return receipt

    @property
    def outline(self) -> list[Edit]:
        """The edits, with digests in place of their data."""
        return [Edit(Path(os.fsdecode(s.path)), s.before, s.after) for s in self.steps]

    @property
    def files(self) -> list[Path]:
        return [
            path for path, *nodes in self.outline if any(n and n.kind != "folder" for n in nodes)
        ]

    @property
    def entries(self) -> list[EntryEdit]:
        return [EntryEdit(**each) for each in json.loads(self._unseal(self.sealed_entries))]

    def reversal(self, *, is_interrupted: bool = False) -> Change:
        """Plans the way back, and refuses if a file was edited since.

        Of an interrupted change, it takes back what was done and leaves any edited file alone.
        """
        change, outline, entries = Change("undo"), self.outline, self.entries
        present, wanted, edited = read_nodes(each.path for each in outline), {}, []
        change.expected |= present
        change.choices = [structs.replace(each, is_undone=True) for each in self.choices]
        for step, (path, before, after) in zip(self.steps, outline, strict=True):
            now, own = present[path], [each for each in entries if each.registry == str(path)]
            is_between = is_interrupted and not now and is_folder(before) != is_folder(after)
            is_folder_of_ours = is_folder(now) and (
                is_folder(after) or (is_interrupted and is_folder(before))
            )
            if is_interrupted and self._stamp(now) == before:
                continue
            if has_moved(path, present):
                edited.append(path)
            elif is_between or is_folder_of_ours or self._stamp(now) == after:
                wanted[path] = self._node_before(step, now)
                # With these, the registry is locked against a verdict that comes at that moment.
                change.entries += (EntryEdit(e.registry, e.after, e.before) for e in reversed(own))
            elif own:
                edited += [] if revert_entries(change, path, own) else [path]
            elif now or not is_folder(after):
                edited.append(path)
        for path in sorted(wanted, reverse=True):
            if not present[path] or is_folder(wanted[path]):
                continue
            if others := change.children(path):
                # A folder that the change made stays for as long as something else lies in it.
                edited += others if wanted[path] else []
                del wanted[path]
            elif not wanted[path]:
                change.remove(path)
        if edited and not is_interrupted:
            paths = ", ".join(map(str, edited[:10]))
            raise RefusalError(message("change.edited_since", paths=paths, change=self.id))
        blocked = set(edited)
        for path, node in wanted.items():
            if node and blocked.isdisjoint(path.parents):
                change.put(path, node)
        return change

    def _node_before(self, step: _Step, now: Node | None) -> Node | None:
        if not step.before or is_folder(step.before):
            return step.before
        old = self._unseal(step.sealed, step.path, now.data if now else b"")
        return structs.replace(step.before, data=old)

    def _stamp(self, node: Node | None) -> Node | None:
        if not node or is_folder(node):
            return node
        return structs.replace(
            node, data=blake2b(node.data, digest_size=16, key=self.salt).digest()
        )

    def _seal(self, old: bytes, name: bytes = b"", new: bytes = b"") -> bytes:
        return self._cipher(name, new).encrypt(_NONCE, pack(old, new), None)

    def _unseal(self, sealed: bytes, name: bytes = b"", new: bytes = b"") -> bytes:
        return unpack(self._cipher(name, new).decrypt(_NONCE, sealed, None), new)

    def _cipher(self, name: bytes, new: bytes) -> Any:
        # A dry run has no need of this library, which is slow to load.
        from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

        return ChaCha20Poly1305(blake2b(name + b"\0" + new, digest_size=32, key=self.salt).digest())
