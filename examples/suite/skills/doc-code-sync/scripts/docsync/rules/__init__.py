"""The rules, one a category, in the order of the report."""

from docsync.rules import (
    api_drift,
    broken_ref,
    config_drift,
    missing_natspec,
    natspec_drift,
    stale_example,
    undocumented,
    version_drift,
)

RULES = [
    ("BROKEN_REF", broken_ref.check),
    ("STALE_EXAMPLE", stale_example.check),
    ("UNDOCUMENTED", undocumented.check),
    ("CONFIG_DRIFT", config_drift.check),
    ("VERSION_DRIFT", version_drift.check),
    ("API_DRIFT", api_drift.check),
    ("NATSPEC_DRIFT", natspec_drift.check),
    ("MISSING_NATSPEC", missing_natspec.check),
]
