"""Defines the result of `improve`. The structs are also its JSON."""

from msgspec import Struct

from ..messages import Message


class PassCounts(Struct, frozen=True):
    """Counts the queries or cases that passed under the current text and under the proposal."""

    queries: int
    before: int
    after: int | None = None


class Proposal(Struct, frozen=True):
    description: str
    # How many training queries passed. None if an objection kept the proposal from being measured.
    passed: int | None
    objection: Message | None = None


class TakenQuery(Struct, frozen=True):
    """Names another skill's query that passes now and would fail under the proposal."""

    skill: str
    query: str


class Improvement(Struct, frozen=True, kw_only=True):
    name: str
    # The share of the held-out queries that passed. `after` is None if no proposal got that far.
    before: float
    after: float | None = None
    # The new description, or None unless it is proven.
    description: str | None = None
    proven: bool = False
    # Whether `best` did better, proven or not.
    better: bool = False
    # Why nothing is proven.
    reason: Message | None = None
    current: str
    # The proposal that was scored on the held-out part.
    best: str | None = None
    training: PassCounts
    held_out: PassCounts
    # The held-out queries that now pass, and all the queries that no longer do.
    gained: list[str] = []
    lost: list[str] = []
    # How many queries of other skills were routed. None if no proposal got that far.
    other_queries: int | None = None
    taken: list[TakenQuery] = []
    proposals: list[Proposal] = []
    notes: list[Message] = []
    # The version to restore, once the description has been written.
    undo_version: str | None = None
    change: str | None = None


class BodyImprovement(Struct, frozen=True, kw_only=True):
    name: str
    # The share of the held-out cases that passed. None for a side that was not run.
    before: float | None = None
    after: float | None = None
    # The edit as a unified diff, or None unless it is proven.
    diff: str | None = None
    proven: bool = False
    # Whether the edit gained more cases than it lost, proven or not.
    better: bool = False
    reason: Message | None = None
    # The diff that was proposed.
    best: str | None = None
    # How often an edit that changes nothing does at least as well on the held-out cases.
    chance: float | None = None
    # The estimated change in the size of SKILL.md.
    tokens: int | None = None
    lessons: list[str] = []
    held_out: PassCounts | None = None
    # The skill's own evals and fixtures, and the cases drafted for what it does well.
    others: PassCounts | None = None
    gained: list[str] = []
    lost: list[str] = []
    notes: list[Message] = []
    undo_version: str | None = None
    change: str | None = None
