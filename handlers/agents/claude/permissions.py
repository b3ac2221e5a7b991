"""Which shell commands Claude Code runs without asking, as it must when it loads a skill."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..settings_files import SettingsFiles, dig, texts
from . import AGENT

_READ_ONLY = re.compile(
    r"(?:\[\[?|:|basename|cal|cat|cd|cmp|column|comm|cut|date|df|diff|dirname|du|echo|egrep|expand"
    r"|expr|false|fd|file|find|fmt|fold|free|getconf|grep|groups|head|hexdump|hostname|id|jq|locale"
    r"|ls|lsof|md5sum|netstat|nl|nproc|od|paste|pgrep|printf|ps|pwd|readlink|realpath|rev|rg|sed|seq"
    r"|sha\d+sum|sleep|sort|ss|stat|strings|tac|tail|test|tr|tree|true|type|uname|uniq|uptime|wc"
    r"|which|whoami|xargs|(?:python3?|node) (?:--version|-v|-V)|docker (?:ps|images|logs|inspect)"
    r"|git (?:blame|branch|cat-file|config .*--get|describe|diff|for-each-ref|grep|log|ls-files"
    r"|ls-remote|merge-base|reflog|remote(?! get-url| add| set)|rev-list|rev-parse|shortlog|show"
    r"|stash (?:list|show)|status|tag|version|worktree list))(?: |$)"
)
_RULE = re.compile(r"\bBash(?:\(((?:[^()]|\([^()]*\))*)\))?")


class Permissions:
    def __init__(self, allowed_tools: Iterable[str], settings: Iterable[Path]) -> None:
        tables = [dig(SettingsFiles().strict_json(path), "permissions") for path in settings]
        rules = [*allowed_tools, *(each for table in tables for each in texts(dig(table, "allow")))]
        self._patterns = [each[1] or "*" for rule in rules for each in _RULE.finditer(rule)]
        modes = [dig(table, "defaultMode") for table in tables]
        self.allows_all = "*" in self._patterns or "bypassPermissions" in modes
        # Whether commands may read files outside the project.
        self.reaches_out = any(dig(table, "additionalDirectories") for table in tables)

    def allows(self, command: str) -> bool:
        """Returns whether one command, with its quotes taken off, needs no approval."""
        return bool(_READ_ONLY.match(command)) or any(_covers(p, command) for p in self._patterns)


def settings_paths(project: Path | None) -> list[Path]:
    shared = (
        [project / ".claude/settings.json", project / ".claude/settings.local.json"]
        if project
        else []
    )
    return [AGENT.current_home() / "settings.json", *shared]


def _covers(pattern: str, command: str) -> bool:
    pattern = re.sub(r"""["']""", "", re.sub(r":\*$", " *", pattern.strip()))
    # Only the start is compared, since a later wildcard makes a refusal too uncertain to report.
    start, wildcard, _ = pattern.partition("*")
    return f"{command} ".startswith(start) if wildcard else pattern.startswith(command)
