"""What git remembers of a project's files. Without git, every answer is empty."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from ...base.git import git
from ...skills.folders import is_repository

_COMMITS_SEARCHED = 3000
_EDITS_SEARCHED = 300
_MOST_MOVES = 8
_LOST = ("-r", "-z", "--name-status", "--diff-filter=DR")


class GitHistory:
    """Paths are relative to the top of the repository."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._moves_after = cache(self._read_moves_after)

    def ask(self, *arguments: str, stdin: str = "") -> str | None:
        key = (*arguments, stdin)
        if key not in self._answers:
            self._answers[key] = git(self._top, *arguments, stdin=stdin) if self.folder else None
        return self._answers[key]

    @cached_property
    def folder(self) -> str | None:
        """The folder that holds the index and HEAD, which a linked work tree keeps elsewhere."""
        if not is_repository(self._top):
            return None
        found = git(self._top, "rev-parse", "--absolute-git-dir")
        return found and found.removesuffix("\n")

    @property
    def is_complete(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "false\n"

    def text_at(self, commit: str, path: str) -> str:
        """Returns a file of a commit, or of the index for "", as `read_text` would read it."""
        text = self.ask("cat-file", "blob", f"{commit}:{path}") or ""
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    @cached_property
    def deleted(self) -> dict[str, str]:
        """Every recently deleted file and its folders, with the last commit that had the file."""
        staged = self.ask("diff-index", "--cached", *_LOST, "HEAD") or ""
        commits = self.ask("rev-list", "--no-merges", f"-{_COMMITS_SEARCHED}", "HEAD") or ""
        committed = self.ask("diff-tree", "--stdin", *_LOST, stdin=commits) or ""
        deleted: dict[str, str] = {}
        last, fields = "HEAD", iter((staged + committed).split("\0")[:-1])
        for field in fields:
            if field != "D":
                last = f"{field}^"
                continue
            path = next(fields)
            while path and path not in deleted:
                deleted[path], path = last, path.rpartition("/")[0]
        return deleted

    def later_places(self, path: str) -> Iterator[str]:
        """Yields each place that a file or a folder was moved to, oldest first."""
        for _ in range(_MOST_MOVES):
            # The step before this one shows a pull into a shallow clone, or a switch of branch.
            last = self.deleted.get(path, "HEAD@{1}")
            if not (moved := _successor(path, self._moves_after(last))):
                return
            yield (path := moved)

    def _read_moves_after(self, last: str) -> dict[str, str]:
        if last == "HEAD":
            found = self.ask("diff-index", "--cached", "-M", *_LOST, "HEAD")
        else:
            following = last[:-1] if last.endswith("^") else "HEAD"
            found = self.ask("diff-tree", "-M", *_LOST, last, following)
        moves, fields = {}, iter((found or "").split("\0")[:-1])
        for status in fields:
            old = next(fields)
            if status != "D":
                moves[old] = next(fields)
        return moves

    def edits(self, paths: list[str], word: str) -> Iterator[tuple[str, str]]:
        """Yields each commit and file in which the word was added or removed, newest first."""
        commits = self.ask("rev-list", "--no-merges", f"-{_EDITS_SEARCHED}", "HEAD", "--", *paths)
        search = ("-r", "-z", "--name-only", "--no-textconv", f"-S{word}", "--", *paths)
        found, commit = self.ask("diff-tree", "--stdin", *search, stdin=commits or "") or "", ""
        for field in found.split("\0"):
            if field in paths:
                yield commit, field
            else:
                commit = field


def _successor(path: str, moves: dict[str, str]) -> str | None:
    """Returns where a file went, or where a folder's files went if that is one folder."""
    if path in moves:
        return moves[path]
    inside = {old[len(path) :]: new for old, new in moves.items() if old.startswith(f"{path}/")}
    folders = {new.removesuffix(tail) for tail, new in inside.items() if new.endswith(tail)}
    return folders.pop() if len(folders) == 1 else None
