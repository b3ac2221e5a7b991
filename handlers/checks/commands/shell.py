"""Splits a shell line into commands."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ...base.shell_tokens import TOKEN

INTERPRETER = (
    r"python[\d.]*|py|node|(?:ba|z|da)?sh|pwsh|powershell|ruby|perl|php|Rscript|swift|osascript"
    r"|(?:uv|bun|deno|go|poetry|pipx) run|bun|(?:npx )?(?:tsx|ts-node)|source"
)
_KEYWORDS = {"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}", "!"}
_ASSIGNMENT = re.compile(r"\w+=")
_INTERPRETER = re.compile(INTERPRETER + r"|\.|uv|deno|npx|run|exec|env|tsx")


class Word(NamedTuple):
    start: int
    raw: str

    @property
    def text(self) -> str:
        return self.raw.replace('"', "").replace("'", "")


@dataclass
class Command:
    # What joins the command to the one before it, such as "&&".
    joint: str = ""
    words: list[Word] = field(default_factory=list)
    # Where its output and its errors are sent.
    targets: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def program(self) -> str:
        return self.words[0].text

    @property
    def operands(self) -> list[Word]:
        return [word for word in self.words[1:] if not word.text.startswith("-")]

    @property
    def script(self) -> Word | None:
        """Returns the file that is run, directly or by an interpreter."""
        for word in self.words:
            if word.text in ("-c", "-e", "-m", "-p"):
                break
            is_launcher = _INTERPRETER.fullmatch(word.text.rpartition("/")[2])
            if not (is_launcher or word.text.startswith("-") or _ASSIGNMENT.match(word.raw)):
                has_suffix = word is not self.words[0] and re.search(r"\.[a-z]{2,4}$", word.text)
                return word if "/" in word.text or has_suffix else None
        return None


def split_commands(text: str) -> list[Command]:
    commands, redirect = [Command()], ""
    for token in TOKEN.finditer(text):
        last, joint = commands[-1], "|" if token[0] == "|&" else token["operator"]
        if joint and last.words:
            commands.append(Command(joint))
        elif joint in ("&&", "||", "|"):
            last.joint = joint
        elif token["word"] and ">" in redirect:
            last.targets.append(token["word"])
        elif token["word"] and not redirect and (last.words or token["word"] not in _KEYWORDS):
            last.words.append(Word(token.start(), token["word"]))
        redirect = token["redirect"] or ""
    return [command for command in commands if command.words]
