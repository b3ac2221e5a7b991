"""Renders the things to do for the terminal, with like items grouped so that they fit a screen."""

from collections.abc import Iterator, Mapping, Sequence

from ..base.text import command_line, one_line
from ..base.times import local_time
from ..messages import t
from ..snapshot.snapshot import Todo

CAUSE_LIMIT = 240
_SMALLEST_GROUP = 3
_NAMES_SHOWN = 5
# Without an argument, these commands act on every skill.
_FOR_ALL = ("fix", "check")


def render_todo(todo: Sequence[Todo], snoozes: Mapping[str, float], room: int | None) -> list[str]:
    """Returns at most `room` lines. Without a limit, each item is shown whole and by itself."""
    if not todo:
        return [t("notify.all_well_body")]
    lines, shown = [t("notify.summary", count=len(todo)) + ":"], 0
    for group in group_todo(todo) if room else ([item] for item in todo):
        block = list(_lines(group, snoozes.get(group[0].slot), in_full=not room))
        if room and len(lines) + len(block) >= room:
            return [*lines, t("status.more", count=len(todo) - shown)]
        lines += block
        shown += len(group)
    return lines


def group_todo(todo: Sequence[Todo]) -> list[list[Todo]]:
    """Joins the items that have the same fault, in the place of the first one."""
    alike: dict[tuple[str, str | None], list[Todo]] = {}
    for item in todo:
        alike.setdefault((item.kind, _command_for_all(item)), []).append(item)
    groups = []
    for item in todo:
        group = alike[item.kind, _command_for_all(item)]
        if len(group) < _SMALLEST_GROUP:
            groups.append([item])
        elif group[0] is item:
            groups.append(group)
    return groups


def command_of(group: Sequence[Todo]) -> str:
    return (_command_for_all(group[0]) if group[1:] else None) or group[0].command


def likewise_line(others: Sequence[Todo]) -> str:
    names = [one_line(each.name or "", 40) for each in others[:_NAMES_SHOWN]]
    listed = ", ".join([*names, *(["…"] if others[_NAMES_SHOWN:] else [])])
    return t("status.likewise", count=len(others), names=listed)


def subject_of(item: Todo) -> str | None:
    """Returns the skill's name, unless the reason is a title that names the skill itself."""
    return one_line(item.name or "", 64) if item.health in ("broken", "attention") else None


def brief_reason(item: Todo) -> str:
    """Returns the reason on one line, cut after a whole sentence where that loses little."""
    title, _, rest = str(item.reason).partition("\n")
    stop = ". " if rest and not title.endswith((".", "。", ":")) else " "
    line = one_line(f"{title}{stop}{rest}".rstrip(), CAUSE_LIMIT)
    end = max(line.rfind(". "), line.rfind("。")) + 1
    return line[:end] if line.endswith("…") and end > CAUSE_LIMIT // 2 else line


def _command_for_all(item: Todo) -> str | None:
    commands = map(command_line, _FOR_ALL)
    return next((each for each in commands if item.command.startswith(f"{each} ")), None)


def _lines(group: list[Todo], snoozed_until: float | None, *, in_full: bool) -> Iterator[str]:
    item, *others = group
    name = subject_of(item)
    sign = "❌" if item.health == "broken" else "⚠️" if name or not item.health else "💡"
    subject = f"{name}: " if name else ""
    first, *rest = str(item.reason).split("\n") if in_full else [brief_reason(item)]
    yield f"{sign} {subject}{first}"
    yield from (f"   {line}" for line in rest)
    if others:
        yield f"   {likewise_line(others)}"
    elif snoozed_until:
        yield f"   {t('status.snoozed', time=local_time(snoozed_until))}"
    yield f"   → {command_of(group)}"
