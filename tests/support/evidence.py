"""The evidence of a world, for tests that call a service in their own process."""

from skillwarden.daemon.config.settings import ConfigSource
from skillwarden.daemon.services.current import current_evidence
from skillwarden.daemon.services.scope import Scope
from skillwarden.handlers.changes.record import record


def scope_of(world):
    return Scope(ConfigSource.choose(world.config if world.config.exists() else None).load())


def evidence_of(world):
    return current_evidence(scope_of(world))


def record_here(world, name, verdict):
    with evidence_of(world) as evidence:
        return record(evidence.ledger, evidence.find(name), verdict)
