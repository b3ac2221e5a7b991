"""Gives each verdict to one skill. This is where a home and a name become a skill id."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from msgspec import structs

from ..base.times import parse_time
from ..catalog.catalog import Skill, SkillId
from ..catalog.homes import Home
from ..catalog.identities import Identities, KnownSkill
from ..catalog.layout import Layout
from . import rules
from .account import Account, Answers, Sources, is_in_project
from .events import Event
from .files import VerdictFiles
from .pairing import Unpaired
from .registry import LOCAL, WORKSPACE, Entry, Feedback


class Ledger:
    def __init__(
        self,
        layout: Layout,
        identities: Identities,
        files: VerdictFiles,
        use_times: Callable[[SkillId], Sequence[float]],
        answers: Callable[[Home, str], Answers],
    ) -> None:
        self.layout = layout
        self.identities = identities
        self.files = files
        self._sources = Sources(layout.homes, identities, files, cache(use_times), answers)
        self._accounts: dict[tuple[Home, str], Account] = {}
        self._namesakes: dict[str, list[KnownSkill]] = {}

    def account(self, home: Home, name: str) -> Account:
        if (home, name) not in self._accounts:
            self._accounts[home, name] = self._open(home, name, self.files.entry(home, name))
        return self._accounts[home, name]

    def replace(self, home: Home, entry: Entry) -> None:
        """Takes an entry that is at hand, or being edited, in place of the one in the file."""
        self._accounts[home, entry.name] = self._open(home, entry.name, entry)

    def accounts(self) -> list[Account]:
        """Returns an account for each entry of each registry."""
        return [self.account(h, name) for h in self.layout.homes for name in self.files.names(h)]

    def accounts_named(self, names: Iterable[str]) -> list[Account]:
        return [self.account(home, name) for name in names for home in self._homes]

    def history(self, skill: Skill) -> "History":
        # A promoted skill also has the verdicts that its source got under an earlier name.
        relatives = {skill.id, *(each.skill.id for each in self.namesakes(skill.name))}
        former = (name for each in sorted(relatives) for name in self.identities.former_names(each))
        accounts = self.accounts_named(dict.fromkeys([*skill.names, *former]))
        own = (each for each in accounts if skill.id in each.owners or each.was_promoted(skill))
        return History(skill, [Share(each, skill) for each in own], self.layout)

    def namesakes(self, name: str) -> list[KnownSkill]:
        """Returns every skill that has or had the name, also one that no scan has seen yet."""
        if name not in self._namesakes:
            known, direct = self.identities.named(name), self.layout.directly_named(name)
            present = {each.skill.id for each in known if not each.gone_at}
            self._namesakes[name] = known + [KnownSkill(s) for s in direct if s.id not in present]
        return self._namesakes[name]

    @cached_property
    def _homes(self) -> list[Home]:
        """The homes that may hold verdicts. Most people have only a few of the agents."""
        return [h for h in self.layout.homes if os.path.isdir(h.path) or self.files.names(h)]

    def _open(self, home: Home, name: str, entry: Entry | None) -> Account:
        return Account(self._sources, home, name, entry, self.namesakes(name))


@dataclass(frozen=True)
class Share:
    """One skill's part of an account."""

    account: Account
    skill: Skill

    @property
    def verdicts(self) -> list[Feedback]:
        return self.account.verdicts.get(self.skill.id, [])

    @cached_property
    def entry(self) -> Entry:
        """The entry that the registry would hold if the skill had its name to itself."""
        account, source = self.account, self.account.entry.source_repo
        is_linked = any(place.project for place in self.skill.places)
        has_left_project = not is_linked and any(map(is_in_project, account.namesakes))
        if self.skill.origin == "project":
            is_settled = account.was_promoted(self.skill) or account.stays_in_project(self.skill)
            source = LOCAL if is_settled else WORKSPACE
        elif source == WORKSPACE and has_left_project:
            source = LOCAL
        entry = structs.replace(account.entry, source_repo=source, feedback_history=self.verdicts)
        if len(account.owners) > 1 or len(self.verdicts) < len(account.entry.history):
            entry.pending_refinement, entry.metrics = rules.has_reached_threshold(entry), None
        if rules.recommend(entry) == "promote":
            entry.would_hide = list(map(str, account.hidden_by_promoting(self.skill)))
        return entry


@dataclass(frozen=True)
class History:
    """One skill's verdicts, from every home and under every name that it has had."""

    skill: Skill
    shares: list[Share]
    layout: Layout

    @cached_property
    def registered(self) -> list[Share]:
        return [each for each in self.shares if each.account.is_registered]

    @cached_property
    def home(self) -> Home:
        """The home that has its verdicts, or that would take the first."""
        usual = self.layout.home_for(self.skill)
        shares = [each for each in self.registered if each.verdicts] or self.registered
        homes = [each.account.home for each in shares]
        return usual if usual in homes or not homes else homes[0]

    @cached_property
    def entry(self) -> Entry:
        """The shares merged into one entry, with the verdicts in the order of time."""
        shares = sorted(self.registered, key=lambda each: each.account.home != self.home)
        if not shares:
            return Entry(self.skill.name, WORKSPACE if self.skill.origin == "project" else LOCAL)
        entry = structs.replace(shares[0].entry, name=self.skill.name)
        if len(shares) > 1:
            verdicts = (verdict for each in shares for verdict in each.verdicts)
            entry.feedback_history = sorted(verdicts, key=lambda v: parse_time(v.timestamp) or 0)
            is_pending = any(each.entry.pending_refinement for each in shares)
            entry.pending_refinement = is_pending or rules.has_reached_threshold(entry)
        return entry

    @property
    def stays_in_project(self) -> bool:
        return any(each.account.stays_in_project(self.skill) for each in self.registered)

    @property
    def latest_time(self) -> float:
        verdicts = self.entry.history
        return (parse_time(verdicts[-1].timestamp) or 0) if verdicts else 0

    def events(self) -> list[Event]:
        found = (each.account.events.get(self.skill.id, ()) for each in self.shares)
        return [event for events in found for event in events]

    def unpaired(self) -> Unpaired:
        own = Unpaired([], [])
        for account in (each.account for each in self.shares):
            for kept, events in zip(own, account.unpaired, strict=True):
                kept += (event for event in events if account.owner_of(event) == self.skill.id)
        return own
