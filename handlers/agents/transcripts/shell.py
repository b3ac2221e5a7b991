"""What a shell command does with skills: which it reads or edits, and whose script it runs.

The command is only read, never run. What cannot be told from its words is left out.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from ...base.shell_tokens import QUOTED, TOKEN
from .touches import expanded, paths_in_code

_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?[ \t]*\\?['\"]?(\w+)['\"]?([^\n]*)\n")
_PIECE = re.compile(rf"""{QUOTED}|[^'"\\]+""", re.DOTALL)
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^{}]*))?\}")
_SPECIAL = re.compile(r"""['"\\$~]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_LONGEST_COMMAND = 100_000
_LONGEST_PATH = 4096

_READERS = {"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "batcat", "awk"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
_INTERPRETER = re.compile(
    r"(ba|z|da)?sh|python[\d.]*|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|Rscript|source|\."
)
# Words that stand before the program that is really run.
_PREFIXES = {"env", "time", "timeout", "nice", "nohup", "exec", "sudo", "npx", "{", "then", "do"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "deno", "bun", "go"}  # each followed by "run"
_OPTIONS_WITH_VALUE = {"--with", "--python", "--project", "--with-requirements", "-W", "-X"}
# These prepare or report, and are not suspected when a chain of commands fails.
_HARMLESS = {"cd", "pushd", "export", "set", "echo", "printf", "pwd", "true", "mkdir", "chmod"}
_SEARCHERS = {"rg", "grep", "egrep", "fgrep", "ag", "find"}
# These look after a file, and make no use of what it says.
_CARETAKER = re.compile(
    r"ls|tree|stat|wc|file|du|fd|test|\[\[?|git|rm|rmdir|ln|touch|diff|cmp|realpath|readlink|dirname"
    r"|basename|tar|zip|rsync|\w+sum|skillwarden|ruff|shellcheck|prettier|markdownlint\S*|pytest"
)
_SUBSTITUTION = re.compile(r"\$\(([^()]+)\)")
_CODE_WRITES = re.compile(r"""write_(text|bytes)|(write|append)File|open\(.*, *['"][wa]b?['"]""")


class Effects(Struct):
    """What a command does to files. Paths are absolute, with their links not resolved."""

    read: list[str] = []  # the folders whose SKILL.md it prints
    written: list[str] = []
    # The programs that decide its exit status: a file, or "" for one that is found on PATH.
    deciding: list[str] = []
    # Every file whose content it takes in, and every program that it runs from a file.
    opened: list[str] = []
    ran: list[str] = []


def effects_of(command: str | list[str], cwd: str, home: str | None = None) -> Effects:
    """Returns the effects of a command line, or of a program's arguments, started in `cwd`."""
    text = (command if isinstance(command, str) else " ".join(command))[:_LONGEST_COMMAND]
    shell = _Shell(cwd, {"HOME": home or os.path.expanduser("~")}, text)
    if isinstance(command, str):
        shell.run_line(command)
    else:
        shell.effects.deciding = shell.run(command)
    return shell.result()


def effects_of_code(code: str, cwd: str) -> Effects:
    """Returns what the paths in a short program, such as one in JavaScript, say of its effects."""
    shell = _Shell(cwd, {"HOME": os.path.expanduser("~")}, code[:_LONGEST_COMMAND])
    shell.run_code()
    return shell.result()


@dataclass
class _Shell:
    cwd: str
    variables: dict[str, str]
    text: str  # the whole command, with its here documents
    depth: int = 0
    effects: Effects = field(default_factory=Effects)

    def result(self) -> Effects:
        effects = self.effects
        for paths in (effects.opened, effects.ran, effects.written):
            paths[:] = expanded(paths, self.text)
        return effects

    def run_code(self) -> None:
        files = self.effects.written if _CODE_WRITES.search(self.text) else self.effects.opened
        files += (self._path(self._expand(path)) for path in paths_in_code(self.text))

    def run_line(self, line: str) -> None:
        chain: list[str] = []
        outer_folders = []
        before = ";"
        for words, after in self._commands(line):
            if words:
                programs = self.run(words)
                if before in (";", "\n", "&"):
                    chain = []
                if before == "||":
                    # Either side may have given the status, so it proves nothing about one.
                    chain = [""]
                elif not after.startswith("|") or after == "||":
                    chain += [""] if after == "&" else programs
            if after == "(":
                outer_folders.append(self.cwd)
            elif after == ")":
                self.cwd = outer_folders.pop() if outer_folders else self.cwd
            elif words or after != "\n":
                before = after
        self.effects.deciding = chain

    def run(self, words: list[str]) -> list[str]:
        """Notes what one simple command does, and returns the programs that give its status."""
        words = self._without_prefixes(words)
        if not words:
            return []
        program, *arguments = words
        name = os.path.basename(program)
        operands = [word for word in arguments if not word.startswith("-")]
        if name in ("cd", "pushd"):
            self.cwd = self._path(operands[0] if operands else self.variables["HOME"])
        elif name == "for" and arguments[2:]:
            # As braces, which `expanded` opens. They need a comma, also around one value.
            values = ",".join([*arguments[2:], arguments[2]])
            self.variables[arguments[0]] = f"{{{values}}}"[:_LONGEST_PATH]
        elif name == "export":
            self._without_prefixes(operands)
        elif name == "tee" or (name in ("sed", "perl") and any(map(_is_in_place, arguments))):
            self.effects.written += map(self._path, operands)
        elif name in ("cp", "mv"):
            self.effects.written += map(self._path, operands[-1:])
        elif name in _READERS:
            self.effects.opened += map(self._path, operands)
            files = [self._path(word) for word in operands if os.path.basename(word) == "SKILL.md"]
            self.effects.read += [
                os.path.dirname(file) for file in files if not re.search(r"[*?$`{]", file)
            ]
            if files:
                return []  # Loading the skill is as harmless as moving to its folder.
        elif _INTERPRETER.fullmatch(name):
            programs = self._interpret(name, arguments)
            self.effects.ran += filter(None, programs)
            return programs
        elif name in _SEARCHERS:
            if "--files" not in arguments and (name != "find" or "-exec" in arguments):
                self.effects.opened += map(self._path, operands)
        elif name not in _HARMLESS and not _CARETAKER.fullmatch(name):
            self.effects.opened += (self._path(word) for word in operands if word.endswith(".md"))
            self.effects.ran += [self._path(program)] if re.search(r"[/.]", program) else []
        if name in _HARMLESS:
            return []
        return [self._path(program) if "/" in program else ""]

    def _interpret(self, name: str, arguments: list[str]) -> list[str]:
        rest = _after_options(arguments)
        options = arguments[: len(arguments) - len(rest)]
        if not rest:
            self.run_code()
            return [""]
        if name in _SHELLS and self.depth < 3 and any(re.fullmatch(r"-\w*c", o) for o in options):
            inner = _Shell(self.cwd, dict(self.variables), self.text, self.depth + 1, self.effects)
            inner.run_line(rest[0])
            return self.effects.deciding
        if name.startswith("python") and "-m" in options:
            module = self._path(rest[0].replace(".", "/") + ".py")
            return [module if os.path.isfile(module) else ""]
        # Code in the command itself, on its input, or a mere check of syntax.
        if {"-c", "-", "--check", "-n" if name in _SHELLS else "-e"} & set(options):
            if name not in _SHELLS and "--check" not in options:
                self.run_code()
            return [""]
        if name in ("source", ".") and rest[0].endswith("/activate"):
            return []
        return [self._path(rest[0])]

    def _without_prefixes(self, words: list[str]) -> list[str]:
        while words:
            if _ASSIGNMENT.match(words[0]):
                name, _, value = words[0].partition("=")
                self.variables[name] = value[:_LONGEST_PATH]
                words = words[1:]
            elif os.path.basename(words[0]) in _PREFIXES:
                words = _after_options(words[1:])
                words = words[1:] if words and words[0][:1].isdigit() else words
            elif words[0] in _RUNNERS and words[1:2] == ["run"]:
                words = _after_options(words[2:])
            else:
                break
        return words

    def _commands(self, line: str) -> Iterator[tuple[list[str], str]]:
        """Yields each simple command's words, with the operator that follows the command."""
        line = _without_here_documents(line)
        if len(line) > _LONGEST_COMMAND:
            return
        words: list[str] = []
        redirect = ""
        for token in TOKEN.finditer(line):
            if token.lastgroup == "operator":
                yield words, token[0]
                words, redirect = [], ""
            elif token.lastgroup == "redirect":
                redirect = token[0]
            elif token.lastgroup == "word":
                word = self._expand(token[0])
                if "$(" in token[0] and not token[0].startswith("'") and self.depth < 3:
                    self._substitute(token[0])
                if redirect in ("", "<"):
                    words.append(word)
                elif ">" in redirect and not redirect.endswith("&"):
                    self.effects.written.append(self._path(word))
                redirect = ""
        yield words, ";"

    def _substitute(self, word: str) -> None:
        shared = Effects(opened=self.effects.opened, ran=self.effects.ran)
        for line in _SUBSTITUTION.findall(word):
            _Shell(self.cwd, dict(self.variables), self.text, self.depth + 1, shared).run_line(line)

    def _expand(self, word: str) -> str:
        if not _SPECIAL.search(word):
            return word
        pieces = []
        if word == "~" or word.startswith("~/"):
            word = "${HOME}" + word[1:]
        for piece in _PIECE.findall(word.replace("=~/", "=${HOME}/", 1)):
            if piece[0] == "'":
                pieces.append(piece[1:-1])
            elif piece[0] == "\\":
                pieces.append(piece[1].strip("\n"))
            else:
                text = re.sub(r'\\(["\\])', r"\1", piece[1:-1]) if piece[0] == '"' else piece
                pieces.append(_VARIABLE.sub(self._value, text))
        return "".join(pieces)

    def _value(self, variable: re.Match[str]) -> str:
        name, default = variable[1] or variable[2], variable[3]
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.cwd
        return _VARIABLE.sub(self._value, default) if default else variable[0]

    def _path(self, word: str) -> str:
        # A variable that is not known may stand for any folder.
        start = "/" if word.startswith("$") else self.cwd
        if word.startswith("{") and "," in word and "}" in word:
            choices, _, rest = word[1:].partition("}")
            paths = (os.path.join(start, choice) for choice in choices.split(","))
            return f"{{{','.join(paths)}}}{rest}"[:_LONGEST_PATH]
        return os.path.normpath(os.path.join(start, word))[:_LONGEST_PATH]


def _after_options(words: list[str]) -> list[str]:
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in _OPTIONS_WITH_VALUE else 1
    return words[index:]


def _is_in_place(option: str) -> bool:
    return bool(re.match(r"-[Enprs0]*i|--in-place", option))


def _without_here_documents(line: str) -> str:
    kept, position = [], 0
    while start := _HERE_DOCUMENT.search(line, position):
        kept += [line[position : start.start()], start[2], "\n"]
        end = re.compile(rf"^\t*{start[1]}$", re.MULTILINE).search(line, start.end())
        position = end.end() if end else len(line)
    return "".join([*kept, line[position:]])
