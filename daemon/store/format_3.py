"""Converts format 2, which knew a skill by its folder or by a home and a name, to skill ids."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ...handlers.catalog.catalog import SkillId, id_of
from ...handlers.catalog.homes import Home
from ...handlers.feedback.account import unlocated_skill
from ...handlers.feedback.registry import Entry
from ...handlers.messages import Message, joined
from ...handlers.notify.notice import Concern
from ...handlers.skills.folders import identity
from ...handlers.snapshot.concerns import SKILL_TOPICS
from ...handlers.triggers.inputs import trigger_inputs
from .collection import SKILL_SCOPE, encode
from .database import Database, guarded
from .records import ALL_RECORDS
from .usage import UsageRecords

_BY_REAL_FOLDER = (
    *("trigger_scores", "timeline", "harmful_edit_told"),
    *("failing_script_announced", "question_settled"),
)
# These are worked out again from what is kept.
_DROPPED = (
    *("skill_name", "only_version", "version_stamp", "harmful_edit_version", "usage_unpublished"),
)


def convert(database: Database) -> None:
    _Conversion(database).run()
    _wrap_plain_messages(database)
    _have_transcripts_reread(database)


def _have_transcripts_reread(database: Database) -> None:
    """Has transcripts read again, as format 2 noted no touches and took braces for a name."""
    if database.execute("DELETE FROM transcripts").rowcount:
        records = UsageRecords(database)
        records.stored_progress.put(msgspec.structs.replace(records.progress(), rereading=True))
    invented = "SELECT key FROM uses WHERE agent = 'codex' AND skill GLOB '*{*,*}*'"
    for (key,) in database.execute(invented).fetchall():
        # The other reads of that command are numbered anew.
        query = "DELETE FROM uses WHERE agent = 'codex' AND (key = ?1 OR key GLOB ?1 || ':*')"
        database.execute(query, (re.sub(r"(:.+):\d+$", r"\1", key),))


class _Conversion:
    def __init__(self, database: Database) -> None:
        self._execute = database.execute
        # Each place's real folder when it was stored, as its link may have changed since.
        self._real: dict[Path, str] = {}
        self._named: dict[str, list[tuple[Path, SkillId]]] = defaultdict(list)

    def run(self) -> None:
        for _, path, skill in self._take("skill"):
            self._put("skill", "", id_of(path), skill)
            for place in skill["places"]:
                self._real[Path(place["folder"])] = path
        self._convert_checks()
        self._convert_verdicts()
        for shelf in _BY_REAL_FOLDER:
            for _, path, body in self._take(shelf):
                self._put(shelf, SKILL_SCOPE, id_of(path), body)
        for root, name, (_, status) in self._take("departed_estimate"):
            self._put("trigger_estimate", root, name, status)
        for shelf in ("trigger_estimate", "trigger_probe"):
            for root, name, body in self._take(shelf):
                self._put(shelf, SKILL_SCOPE, self._id(Path(root, name)), body)
        for shelf in _DROPPED:
            self._execute("DELETE FROM documents WHERE shelf = ?", (shelf,))
        for (folder,) in self._execute("SELECT DISTINCT skill FROM uses").fetchall():
            self._execute("UPDATE uses SET skill = ? WHERE skill = ?", (id_of(folder), folder))
        for topic in SKILL_TOPICS:
            self._execute("DELETE FROM concerns WHERE topic = ?", (topic,))
        self._convert_slots()

    def _convert_checks(self) -> None:
        probed = {Path(folder): stamp for _, folder, stamp in self._take("probe_stamp")}
        for shelf in ("departed_folder", "folder"):
            for root, name, record in self._take(shelf):
                folder, stamp = Path(root, name), record.pop("trigger_stamp")
                if not self._real:
                    # Format 1 had no catalog, and announced every error.
                    for finding in record["checked"]["findings"]:
                        finding["stops_loading"] = finding["severity"] == "error"
                if folder in probed:
                    # A changed stamp would start the test again, on the person's quota.
                    is_edited = any(
                        _is_newer(each, record["checked_at"]) for each in folder.rglob("*")
                    )
                    inputs = "" if is_edited else trigger_inputs(folder)[0]
                    restamped = probed[folder].replace(stamp["inputs"], inputs)
                    self._put("probe_stamp", SKILL_SCOPE, self._id(folder), restamped)
                self._put("check", SKILL_SCOPE, self._id(folder), record)
                self._named[record["checked"]["name"]].append((folder, self._id(folder)))

    def _convert_verdicts(self) -> None:
        for home, _, _ in self._take("rendered_for"):
            self._put("home_seen", home, "", True)
        owed = {(home, name) for home, name, _ in self._take("promotion_unannounced")}
        evaluations = {(home, name): body for home, name, body in self._take("evaluation")}
        for (home, name), evaluation in evaluations.items():
            self._put("account", home, name, {"lost": evaluation["lost_verdicts"]})
        for home, name, memory in list(self._take("memory")):
            evaluation = evaluations.get((home, name), {})
            entry = Entry(name, evaluation.get("source_repo"))
            entry.installed_path = evaluation.get("installed_path")
            # Each skill of that name starts from this memory, until it has one of its own.
            key = unlocated_skill(Home(Path(home), ""), entry).id
            self._put("memory", SKILL_SCOPE, key, memory | {"promotion_owed": (home, name) in owed})
            self._named[name].append((Path(home, "skills", name), key))

    def _convert_slots(self) -> None:
        for _, slot, until in self._take("snooze"):
            names = (
                name
                for name in self._named
                if slot.startswith("skill ") and slot.endswith(f" {name}")
            )
            name = max(names, key=len, default="")
            home = slot.removeprefix("skill ").removesuffix(f" {name}")
            for key in self._ids_of(home, name) or [slot]:
                self._put("snooze", "", key, until)
        for position, body in self._execute("SELECT position, body FROM outbox").fetchall():
            notice = _loads(body)
            notice["skill_id"] = next(iter(self._ids_of(notice["home"], notice["skill"])), None)
            query = "UPDATE outbox SET body = ? WHERE position = ?"
            self._execute(query, (json.dumps(notice).encode(), position))

    def _ids_of(self, home: str | None, name: str | None) -> list[SkillId]:
        """Returns the skills that a home and a name stood for: all but those of other homes."""
        homes = {Path(each) for (each,) in self._execute(_HOMES).fetchall()} - {Path(home or "")}
        return [
            key
            for folder, key in self._named.get(name or "", [])
            if homes.isdisjoint(folder.parents)
        ]

    def _id(self, folder: Path) -> SkillId:
        return id_of(self._real.get(folder) or identity(folder))

    def _take(self, shelf: str) -> Iterator[tuple[str, str, Any]]:
        query = "FROM documents WHERE shelf = ?"
        rows = self._execute(
            f"SELECT scope, name, body {query} ORDER BY rowid", (shelf,)
        ).fetchall()
        self._execute(f"DELETE {query}", (shelf,))
        return ((scope, name, _loads(body)) for scope, name, body in rows)

    def _put(self, shelf: str, scope: str, name: str, body: object) -> None:
        row = shelf, scope, name, msgspec.json.encode(body)
        self._execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", row)


_HOMES = "SELECT scope FROM documents WHERE shelf = 'home_seen'"
_loads: Callable[[bytes], Any] = guarded(msgspec.json.decode)


def _is_newer(path: Path, time: float) -> bool:
    return path.is_file() and path.stat().st_mtime > time


def _wrap_plain_messages(database: Database) -> None:
    """Wraps in a `Message` the plain words that format 1 stored and format 2 kept."""

    def restore(shape: type, value: Any) -> object:
        if shape is not Message:
            return Path(value)
        return joined([value]) if isinstance(value, str) else Message.from_stored(value)

    def rewrite(table: str, shape: Any, where: str = "", *values: str) -> None:
        decode = guarded(msgspec.json.Decoder(shape, dec_hook=restore).decode)
        for row, body in database.execute(
            f"SELECT rowid, body FROM {table} {where}", values
        ).fetchall():
            database.execute(
                f"UPDATE {table} SET body = ? WHERE rowid = ?", (encode(decode(body)), row)
            )

    rewrite("concerns", Concern)
    for collection in (each for records in ALL_RECORDS for each in records(database).collections()):
        if collection.kind.startswith(("suite_", "trigger_", "spending", "unannounced")):
            rewrite("documents", collection.shape, "WHERE shelf = ?", collection.kind)
