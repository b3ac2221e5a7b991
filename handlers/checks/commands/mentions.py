"""Finds the paths in a skill's instructions, and tells what the agent is to do with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...base.pattern import lazy
from ..document import Document, Fence
from ..finding import Hit, Level
from .shell import INTERPRETER

SHELL_LABELS = {"", "sh", "bash", "zsh", "shell", "console", "powershell", "pwsh", "cmd", "bat"}
_MOST_PATHS = 3000
# A path is found by its first slash, which is fast, and then read backwards to its start.
_REST = re.compile(r"""[/\\][^\s`'"()\[\]|;,&、。，（）]{1,300}+""")
_START_REVERSED = re.compile(r"""(?:"(?=[}\w]+\{?\$))?[^\s`'"()\[\]|;,&=、。，（）：]*+""")
_COMMAND_START = (
    r"(?:^\s*(?:[$>] )?|`|&& |\|\|? |; |\$\(|\b(?:sudo|exec|then|do) )"
    r"""(?:\w+=(?:"[^"]*+"|'[^']*+'|[^\s"'(])*+ )*"""
)
_DIRECT = lazy(_COMMAND_START + r"""["']?$""")
_INTERPRETED = lazy(
    rf"""(?:(?<![\w.-])(?:{INTERPRETER})|^\s*\.)(?: -[\w=-]+| --with \S+)* +["']?$"""
)
_OPENED = lazy(r"""(?<![\w.-])(?:cat|cd|cp|head|less|-r|-f|-File)(?: -\w+)* +["']?$""")
_RUN_WORD = lazy(r"(?i)\b(?:run|execute|call|invoke|launch)(?: [\w']+){0,3}:? [`*]*$")
_STANDS_ALONE = lazy(r"(?:^[\s\d.>*-]*+|[:：][*\s]*+|!)`[^`]*$")
_READ_WORD = lazy(
    r"(?i)\b(?:see|read|run|load|open|consult|follow|use|execute|refer|apply|copy|check)\b"
    r"|参照|読|実行|参见|运行|读取"
)
_ILLUSTRATION = lazy(
    r"(?i)\b(?:e\.g\.|(?:for (?:example|instance)|such as|like|never|not|don't|avoid|wrong|bad|"
    r"incorrect|instead of|rather than|formerly|previously|used to|no longer|legacy|old|"
    r"if (?:it|there|present|available|installed|you have)|exists?|optional(?:ly)?|"
    r"(?:example|sample|expected) (?:output|result)s?|ssh|scp|rsync|docker|kubectl)\b)|❌|例"
)
_MADE = lazy(
    r"(?i)\b(?:creat|writ|generat|sav|stor|add|append|output|produc|cach|renam)(?:e|es|ed|s|ing)?\b"
    r"|作成|生成|保存"
)


@dataclass
class Mention:
    document: Document
    start: int
    raw: str

    def __post_init__(self) -> None:
        self.path = self.raw.replace('"', "")

    @cached_property
    def fence(self) -> Fence | None:
        return self.document.fence_at(self.start)

    @cached_property
    def around(self) -> tuple[str, str]:
        return self.document.around(self.start, self.start + len(self.raw))

    @property
    def is_run_directly(self) -> bool:
        before, after = self.around
        if not _DIRECT().search(before):
            return False
        has_arguments = re.match(r"""["']? +[-"'<$\w]""", after) and not after.startswith("  ")
        is_explicit = self.raw.startswith(("./", "$", "~", "/"))
        if self.fence is None:
            is_span = "`" in before and (has_arguments or before.endswith("!`"))
            return bool(is_span or _RUN_WORD().search(before))
        above = self.document.text[max(self.start - len(before) - 2, 0) : self.start]
        # A block without a label may as well be a list of files.
        is_command = self.fence.label or is_explicit or after.startswith(" -")
        return self.fence.label in SHELL_LABELS and bool(is_command) and above[:1] != "\\"

    @property
    def is_run(self) -> bool:
        if self.fence and self.fence.label not in SHELL_LABELS:
            return False
        return bool(_INTERPRETED().search(self.around[0])) or self.is_run_directly

    @property
    def is_in_command(self) -> bool:
        return self.is_run or bool(_OPENED().search(self.around[0]))

    @property
    def is_ordered(self) -> bool:
        """Returns whether the path stands in a command or an order, and not in a description."""
        before, after = self.around
        if self.fence or _STANDS_ALONE().search(before):
            return True
        return bool(_RUN_WORD().search(before) or _READ_WORD().search(_last_sentence(before))) or (
            "実行" in after
        )

    @property
    def is_needed(self) -> bool:
        """Returns whether the agent is told to run or read the file, not to make or imitate it."""
        if self.is_illustration:
            return False
        before, after = self.around
        if self.is_run:
            return True
        if self.fence:
            return self.fence.label in SHELL_LABELS and bool(_OPENED().search(before))
        sentence = _last_sentence(before) + after.partition(". ")[0][:40]
        is_read = _READ_WORD().search(sentence) or _OPENED().search(before) or "](" in before[-2:]
        return bool(is_read) and not _MADE().search(sentence)

    @property
    def is_illustration(self) -> bool:
        before, after = self.around
        if self.fence is None:
            words = _last_sentence(before) + after.partition(". ")[0][:30]
            return bool(_ILLUSTRATION().search(words))
        above = self.document.text[max(self.fence.start - 400, 0) : self.fence.start - 1]
        introduction = above.rpartition("\n")[0].rstrip().rpartition("\n")[2]
        is_guarded = re.search(r"^\s*#|\[ -\w |\btest -\w ", before)
        return bool(
            is_guarded or _ILLUSTRATION().search(f"{_last_sentence(introduction)} {before}")
        )

    def hit(
        self, variant: str | None = None, severity: Level | None = None, **values: object
    ) -> Hit:
        """Returns a hit on the whole path. A quote inside the path is kept in the replacement."""
        if '"' in self.raw and "replacement" in values:
            values["replacement"] = f'{values["replacement"]}"'
        end = self.start + len(self.raw)
        return self.document.hit(self.start, end, variant, severity, path=self.path, **values)


def path_mentions(document: Document, offset: int = 0) -> Iterator[Mention]:
    """Yields each word from the offset on that has a slash or a backslash, and is no address."""
    text = document.text
    for rest in islice(_REST.finditer(text, offset), _MOST_PATHS):
        head = _START_REVERSED.match(text[max(rest.start() - 80, 0) : rest.start()][::-1])
        start = rest.start() - (head.end() if head else 0)
        raw = text[start : rest.end()].lstrip("*@")
        if "://" not in raw:
            yield Mention(document, rest.end() - len(raw), raw.rstrip(".:*!?"))


def _last_sentence(text: str) -> str:
    return re.split(r"(?<!e\.g)[.。] ", text)[-1]
