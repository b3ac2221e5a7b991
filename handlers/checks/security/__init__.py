"""Rules that tell a user when a skill looks harmful. They read text, and run nothing."""

from ..rule import Rule
from . import adversarial, credentials, exfiltration, hidden, network, reach
from .secrets import redact

RULES: list[Rule] = [
    credentials.hardcoded_credential,
    adversarial.adversarial_instruction,
    exfiltration.data_exfiltration,
    hidden.invisible_characters,
    hidden.direction_controls,
    network.script_network,
    network.needs_network,
    network.external_url,
    reach.mcp_reference,
    reach.path_traversal,
    reach.broad_glob,
    reach.script_exists,
]

__all__ = ["RULES", "redact"]
