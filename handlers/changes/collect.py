"""Writes the metrics measured from the log back into the registry."""

from collections.abc import Mapping

import msgspec

from ..catalog.homes import Home
from ..feedback.metrics import Metrics
from .registry_edit import editing


def store_metrics(home: Home, measured: Mapping[str, Metrics]) -> None:
    with editing(home) as registry:
        for name, metrics in measured.items():
            if entry := registry.entry(name):
                stored = entry.get("metrics") or {}
                foreign = {"central_ok_rate": stored.get("central_ok_rate")}
                entry["metrics"] = stored | msgspec.to_builtins(metrics) | foreign
