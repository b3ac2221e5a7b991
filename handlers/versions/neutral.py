"""Compares the files of versions as copies are compared, and keeps a file's style in a merge."""

import re

from ..checks.copies import BOM, GH_KEY, meaning, neutral, neutral_digest, split_frontmatter
from ..skills.folders import SKILL_FILE
from .content import Content, File

_METADATA = re.compile(rb"(?m)^metadata:[ \t]*\n(?=([ \t]*))")


def is_text(file: File) -> bool:
    return not (file.omitted or file.is_link or b"\0" in file.data)


def gh_record(data: bytes) -> dict[str, str]:
    """Returns the keys that `gh skill` has added to a SKILL.md."""
    found = GH_KEY.findall(split_frontmatter(data)[0])
    return {key.decode(): value.decode(errors="replace").strip(" \"'") for key, value in found}


def in_style_of(path: str, text: bytes, own: File | None) -> bytes:
    """Gives neutral text the line ends, the BOM and the installer's record of a file."""
    if not (own and is_text(own)):
        return text
    if path == SKILL_FILE:
        (front, body), own_front = split_frontmatter(text), split_frontmatter(own.data)[0]
        if meaning(front) == meaning(split_frontmatter(neutral(path, own.data))[0]):
            front = own_front
        elif front and (record := [each[0].lstrip() for each in GH_KEY.finditer(own_front)]):
            if not _METADATA.search(front):
                head, fence, tail = front.rpartition(b"---")
                front = head + b"metadata:\n" + fence + tail
            front = _METADATA.sub(
                lambda key: key[0] + b"".join((key[1] or b"    ") + line for line in record), front
            )
        text = front + body
    if 2 * own.data.count(b"\r\n") > own.data.count(b"\n"):
        text = text.replace(b"\n", b"\r\n")
    return BOM + text if own.data.startswith(BOM) else text


def essence(path: str, file: File | None) -> str | None:
    """Returns a digest that is equal for files that do not differ."""
    return neutral_digest(path, file.data) if file and is_text(file) else file and file.digest


def are_alike(path: str, one: File | None, other: File | None) -> bool:
    is_same = (one and one.digest) == (other and other.digest)
    return is_same or essence(path, one) == essence(path, other)


def differing(one: Content, other: Content) -> list[str]:
    paths = sorted(one.files | other.files)
    return [p for p in paths if not are_alike(p, one.files.get(p), other.files.get(p))]
