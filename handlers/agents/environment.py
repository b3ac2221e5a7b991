"""The variables that runs inherit, and that the service's unit holds. A unit never holds a key."""

import os
import re
from collections.abc import Iterable

from ..platform.sandbox import matching
from .registry import AGENTS

# Every agent's run inherits these.
NETWORK_VARIABLES = (
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
_PLACES_AND_LANGUAGE = (
    *("XDG_CONFIG_HOME", "XDG_STATE_HOME"),
    *(agent.home_variable for agent in AGENTS.values() if agent.home_variable),
    *("LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"),
)
# A password or a query in an address may be a key.
_ADDRESS_WITH_SECRET = re.compile(r"^(\w+://)?[^/]*@|^\w+://.*\?")


def carried_variables() -> dict[str, str]:
    """Returns the unit's variables. PATH is one, since no agent CLI is on a service's own."""
    settings = (name for agent in AGENTS.values() for name in agent.setting_variables)
    wanted = _set([*_PLACES_AND_LANGUAGE, *NETWORK_VARIABLES, *settings])
    carried = {name: v for name, v in wanted.items() if not _ADDRESS_WITH_SECRET.search(v)}
    search_path = dict.fromkeys(filter(os.path.isabs, os.get_exec_path()))
    return carried | {"PATH": os.pathsep.join(search_path)}


def variables_left_out() -> list[str]:
    """Returns the variables that a run gets when started by hand, but not on schedule."""
    passed = (name for agent in AGENTS.values() for name in agent.passed_variables)
    return sorted(_set([*NETWORK_VARIABLES, *passed]).keys() - carried_variables().keys())


def _set(patterns: Iterable[str]) -> dict[str, str]:
    return {name: value for name, value in matching(os.environ, patterns).items() if value}
