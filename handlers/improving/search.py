"""Chooses the best proposed description on the training cases, and proves it on held-out ones."""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ..base.errors import WardenError
from ..base.text import one_line
from ..judge.judge import Judge
from ..messages import Message, message
from ..triggers.grader import TriggerTest
from ..triggers.roster import Roster
from ..triggers.router import Routes, route_all
from ..triggers.runner import judged_run, measurements_of
from ..triggers.status import Measurement
from ..triggers.trigger_set import TriggerCase, own_cases, query_key
from .description_edit import with_description
from .gate import doubt_about
from .proposals import propose
from .results import Improvement, PassCounts, Proposal, TakenQuery
from .rival_queries import rival_queries
from .target import Candidate, TargetSkill

FEWEST_QUERIES = 4
# Below this, the result says that it rests on little.
FEW_HELD_OUT = 8


# Two of every five are held out, and one of only two.
_IS_HELD_OUT = (False, True, False, True, False)


class DescriptionSearch:
    """Measures the current description when created. Call `choose`, and then `prove` once."""

    def __init__(
        self,
        judge: Judge,
        target: TargetSkill,
        cases: Sequence[TriggerCase],
        *,
        shorten: bool = False,
    ) -> None:
        _require_provable(target, cases)
        self._judge = judge
        self._target = target
        self._shorten = shorten
        self._cases = cases
        self._proposals: list[Proposal] = []
        self._trained: dict[Candidate, set[TriggerCase]] = {}
        self._all_routes: dict[Roster, Routes] = defaultdict(dict)
        [self._routes] = self._route([(target.roster, _queries(cases))])
        self._passing = self._passed(cases, self._routes)
        # Shortening mends no failure, so there only the labels are shared out.
        self._training, self._held_out = _split(cases, () if shorten else self._passing)

    def choose(self) -> Candidate | Message:
        """Returns the proposal that does best on the training cases, or why there is none."""
        target, training = self._target, self._training
        before = self._passing.intersection(training)
        if self._passing.issuperset(self._held_out) and not self._shorten:
            return message(f"improve.{'nothing' if len(before) == len(training) else 'one'}_fails")
        texts = propose(self._judge, target, training, self._routes, shorten=self._shorten)
        if self._shorten:
            texts = sorted((text for text in texts if len(text) < len(target.description)), key=len)
        candidates = [target.with_description(text) for text in texts]
        fit = [each for each in candidates if not each.objection]
        routes = self._route([(each.roster, _queries(training)) for each in fit])
        passed = {e: self._passed(training, its) for e, its in zip(fit, routes, strict=True)}
        self._trained = passed
        counts = {each: len(cases) for each, cases in passed.items()}
        self._proposals = [
            Proposal(each.description, counts.get(each), each.objection) for each in candidates
        ]
        if self._shorten:
            lossless = (each for each in fit if passed[each] >= before)
            return next(lossless, message("improve.none_shorter"))
        better = [each for each in fit if counts[each] > len(before)]
        # One that loses a query cannot be proven, however many it gains.
        better.sort(key=lambda each: (not passed[each] >= before, -counts[each]))
        return next(iter(better), message("improve.none_better"))

    def prove(self, best: Candidate | Message) -> Improvement:
        """Scores `best` on the held-out cases. No runner-up follows, as it might pass by luck."""
        result, held_out = self._unproven(), self._held_out
        if isinstance(best, Message):
            return structs.replace(result, reason=best)
        others, unread = self._others_queries(best)
        [routes] = self._route([(best.roster, [*_queries(held_out), *(e.query for e in others)])])
        before, after = self._passing.intersection(held_out), self._passed(held_out, routes)
        taken = self._taken(others, routes)
        if self._shorten and before - after:
            reason = message("improve.loses", count=len(before - after))
        elif not self._shorten and len(after) <= len(before):
            reason = message("improve.no_better")
        else:
            reason = message("improve.takes", count=len(taken)) if taken else None
        lost = self._passing - after - self._trained[best]
        is_better, reason = not reason, reason or self._doubt(after - before, lost)
        return structs.replace(
            result,
            after=round(len(after) / len(held_out), 4),
            description=None if reason else best.description,
            proven=not reason,
            better=is_better,
            reason=reason,
            best=best.description,
            training=structs.replace(result.training, after=len(self._trained[best])),
            held_out=structs.replace(result.held_out, after=len(after)),
            gained=sorted(_queries(after - before)),
            lost=sorted(_queries(lost)),
            other_queries=len(others),
            taken=taken,
            notes=[*result.notes, *unread],
        )

    def measurements(
        self, best: Candidate | Message
    ) -> Iterator[tuple[Path, dict[str, Measurement]]]:
        """Yields each skill's measured queries, under the current description and under `best`."""
        listings = {self._target.roster: self._target.description}
        if not isinstance(best, Message):
            listings[best.roster] = best.description
        for roster, description in listings.items():
            routes = self._all_routes[roster]
            for name, folder in roster.folders.items():
                with suppress(WardenError):
                    if cases := [case for case in own_cases(folder) if case.query in routes]:
                        test = TriggerTest(name, roster, cases)
                        proposed = description if name == self._target.name else None
                        yield measurements_of(test, judged_run(test, routes), proposed)

    def _doubt(self, gained: set[TriggerCase], lost: set[TriggerCase]) -> Message | None:
        # Two spellings of one query are one piece of evidence.
        if not self._shorten:
            return doubt_about(len(set(map(query_key, _queries(gained)))), len(lost))
        is_thin = len(set(map(query_key, _queries(self._held_out)))) < FEW_HELD_OUT
        return message("improve.too_thin", least=FEW_HELD_OUT) if is_thin else None

    def _unproven(self) -> Improvement:
        target = self._target
        training, held_out = (
            PassCounts(len(part), len(self._passing.intersection(part)))
            for part in (self._training, self._held_out)
        )
        notes = list(target.roster.notes)
        if held_out.queries < FEW_HELD_OUT:
            draft = target.draft_command
            notes.append(message("improve.few_held_out", count=held_out.queries, command=draft))
        return Improvement(
            name=target.name,
            before=round(held_out.before / held_out.queries, 4),
            current=target.description,
            training=training,
            held_out=held_out,
            proposals=self._proposals,
            notes=notes,
        )

    def _others_queries(self, best: Candidate) -> tuple[list[TakenQuery], list[Message]]:
        """Returns the queries meant for the other skills, and a note for each unreadable set."""
        own = {query_key(case.query) for case in self._cases if case.should_trigger}
        queries, unread = [], []
        for name, folder in self._target.roster.folders.items():
            try:
                cases = [] if name == self._target.name else own_cases(folder)
            except WardenError as error:
                unread.append(message("improve.unread_set", name=one_line(name, 64), cause=error))
            else:
                wanted = (case.query for case in cases if case.should_trigger)
                queries += [
                    TakenQuery(name, query) for query in wanted if query_key(query) not in own
                ]
        covered = {each.skill for each in queries}
        bare = [each for each in self._target.rivals if each.name not in covered]
        drafted = rival_queries(self._judge, best.description, bare)
        return [*queries, *(e for e in drafted if query_key(e.query) not in own)], unread

    def _taken(self, others: list[TakenQuery], routes: Routes) -> list[TakenQuery]:
        """Returns the queries that the proposal would take away from their own skills."""
        attracted = [each for each in others if routes[each.query] == self._target.name]
        # Routing only these under the current description halves the calls.
        unknown = [each.query for each in attracted if each.query not in self._routes]
        now = self._routes | self._route([(self._target.roster, unknown)])[0]
        return [each for each in attracted if now[each.query] == each.skill]

    def _passed(self, cases: Iterable[TriggerCase], routes: Routes) -> set[TriggerCase]:
        name = self._target.name
        return {case for case in cases if case.should_trigger == (routes[case.query] == name)}

    def _route(self, asked: Sequence[tuple[Roster, list[str]]]) -> list[Routes]:
        """Routes the queries. Raises on any missing answer, as half a test proves nothing."""
        found = route_all(self._judge, [(each.listed, queries) for each, queries in asked])
        for went_to in (each for routes in found for each in routes.values()):
            if isinstance(went_to, WardenError):
                raise went_to
        for (roster, _), routes in zip(asked, found, strict=True):
            self._all_routes[roster] |= routes
        return found


def _require_provable(target: TargetSkill, cases: Sequence[TriggerCase]) -> None:
    """Raises WardenError, before any call is paid for, if no search could end in a proof."""
    if target.roster.names_only:
        raise WardenError(message("improve.names_only", name=one_line(target.name, 64)))
    labels = {query_key(case.query): case.should_trigger for case in cases}
    if len(labels) < FEWEST_QUERIES or sum(map(bool, labels.values())) < 2:
        draft = target.draft_command
        raise WardenError(
            message("improve.too_few", path=target.folder, least=FEWEST_QUERIES, command=draft)
        )
    with_description(target.path, target.content, "A trial.")


def _queries(cases: Iterable[TriggerCase]) -> list[str]:
    return [case.query for case in cases]


def _split(
    cases: Sequence[TriggerCase], passing: Container[TriggerCase]
) -> tuple[list[TriggerCase], list[TriggerCase]]:
    """Returns the training and the held-out cases, each with its share of labels and failures.

    The order is by hash, so that running again cannot try for a luckier split.
    """
    twins: dict[str, list[TriggerCase]] = defaultdict(list)
    for case in sorted(cases, key=_case_hash):
        twins[query_key(case.query)].append(case)
    training: list[TriggerCase] = []
    held_out: list[TriggerCase] = []
    # Failures come first, so that a lone one is learnt from and a second is held out.
    ordered = sorted(
        twins.values(), key=lambda same: (same[0] in passing, not same[0].should_trigger)
    )
    for number, same in enumerate(ordered):
        (held_out if _IS_HELD_OUT[number % len(_IS_HELD_OUT)] else training).extend(same)
    return training, held_out


def _case_hash(case: TriggerCase) -> bytes:
    return hashlib.sha256(f"{case.should_trigger} {case.query}".encode()).digest()
