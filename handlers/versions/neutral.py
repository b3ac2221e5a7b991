"""Takes out of a skill's files what is no difference: line ends and installers' records."""

import re

from ..skills.content import digest_of_bytes
from ..skills.folders import SKILL_FILE
from .content import Content, File

_BOM = b"\xef\xbb\xbf"
_FRONTMATTER = re.compile(rb"(?s)---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\Z)")
_GH_KEY = re.compile(
    rb"(?m)^[ \t]+(github-(?:repo|repo-id|owner|ref|sha|path|tree-sha|pinned)|local-path):(.*)\n"
)
_METADATA = re.compile(rb"(?m)^metadata:[ \t]*\n(?=([ \t]*))")
_EMPTY_METADATA = re.compile(rb"(?m)^metadata:[ \t]*\n(?![ \t])")


def is_text(file: File) -> bool:
    return not (file.omitted or file.is_link or b"\0" in file.data)


def split_frontmatter(data: bytes) -> tuple[bytes, bytes]:
    text = data.removeprefix(_BOM).replace(b"\r\n", b"\n")
    end = found.end() if (found := _FRONTMATTER.match(text)) else 0
    return text[:end], text[end:]


def gh_record(data: bytes) -> dict[str, str]:
    """Returns the keys that `gh skill` has added to a SKILL.md."""
    found = _GH_KEY.findall(split_frontmatter(data)[0])
    return {key.decode(): value.decode(errors="replace").strip(" \"'") for key, value in found}


def neutral(path: str, file: File) -> bytes:
    """Returns a text file with LF line ends, and without a BOM or an installer's record."""
    front, body = split_frontmatter(file.data)
    if path == SKILL_FILE and _GH_KEY.search(front):
        front = _EMPTY_METADATA.sub(b"", _GH_KEY.sub(b"", front))
    return front + body


def in_style_of(path: str, text: bytes, own: File | None) -> bytes:
    """Gives neutral text the line ends, the BOM and the installer's record of a file."""
    if not (own and is_text(own)):
        return text
    if path == SKILL_FILE:
        (front, body), own_front = split_frontmatter(text), split_frontmatter(own.data)[0]
        if meaning(front) == meaning(split_frontmatter(neutral(path, own))[0]):
            front = own_front
        elif front and (record := [each[0].lstrip() for each in _GH_KEY.finditer(own_front)]):
            if not _METADATA.search(front):
                head, fence, tail = front.rpartition(b"---")
                front = head + b"metadata:\n" + fence + tail
            front = _METADATA.sub(
                lambda key: key[0] + b"".join((key[1] or b"    ") + line for line in record), front
            )
        text = front + body
    if 2 * own.data.count(b"\r\n") > own.data.count(b"\n"):
        text = text.replace(b"\n", b"\r\n")
    return _BOM + text if own.data.startswith(_BOM) else text


def meaning(front: bytes) -> str:
    """Returns text that is equal for frontmatter that differs only in its order and quoting."""
    from ..skills.frontmatter import parse_frontmatter

    parsed = parse_frontmatter(front.decode(errors="replace"))
    if parsed.problem:
        return repr(front)
    return repr(sorted((key, value.comparable()) for key, value in parsed.fields.items()))


def essence(path: str, file: File | None) -> str | None:
    """Returns a digest that is equal for files that do not differ."""
    if file is None or not is_text(file):
        return file and file.digest
    text = neutral(path, file)
    if path == SKILL_FILE:
        front, body = split_frontmatter(text)
        text = meaning(front).encode() + body.strip(b"\n")
    return digest_of_bytes(text)


def are_alike(path: str, one: File | None, other: File | None) -> bool:
    is_same = (one and one.digest) == (other and other.digest)
    return is_same or essence(path, one) == essence(path, other)


def differing(one: Content, other: Content) -> list[str]:
    paths = sorted(one.files | other.files)
    return [p for p in paths if not are_alike(p, one.files.get(p), other.files.get(p))]
