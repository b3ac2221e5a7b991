"""Classifies the hosts that addresses name."""

from ...base.pattern import lazy

URL = lazy(
    r"(?ai)\b(?:https?|wss?|ftp)://(?:[^\s/@\"'<>]{1,200}+@)?"
    r"(?P<host>\[[0-9a-f:]{2,45}\]|[\w.-]{1,253}+)(?P<rest>[^\s\"'`<>)]{0,300})"
)
_SCHEME = lazy(r"(?i)(?:https?|wss?|ftp)$")
_IP_ADDRESS = lazy(r"\d{1,3}(?:\.\d{1,3}){3}")
_PRIVATE = lazy(
    r"(?:10|192\.168|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])|172\.(?:1[6-9]|2\d|3[01]))\.\d"
)
_EXAMPLES = ("example.com", "example.org", "example.net", "example", "test", "invalid")
_NAMESPACES = (
    *("w3.org", "purl.org", "json-schema.org", "schema.org", "openxmlformats.org", "xmlsoap.org"),
    *("oasis-open.org", "ns.adobe.com", "openoffice.org", "schemastore.org", "sitemaps.org"),
)
_REFERENCE_SITES = (
    *("wikipedia.org", "readthedocs.io", "stackoverflow.com", "rfc-editor.org", "ietf.org"),
    *("apache.org", "opensource.org", "creativecommons.org", "gnu.org", "arxiv.org", "doi.org"),
)
# Services whose purpose is to let anyone receive data without a server of their own.
_DROP_SITES = (
    *("webhook.site", "requestbin.com", "requestbin.net", "pipedream.net", "requestcatcher.com"),
    *("ngrok.io", "ngrok.app", "ngrok-free.app", "trycloudflare.com", "beeceptor.com"),
    *("pastebin.com", "transfer.sh", "0x0.st", "file.io", "termbin.com", "interact.sh"),
    *("oast.fun", "oast.pro", "oastify.com", "burpcollaborator.net", "dnslog.cn"),
)


def _is_under(host: str, domains: tuple[str, ...]) -> bool:
    return host.endswith(domains) and any(f".{host}".endswith(f".{name}") for name in domains)


def is_loopback(host: str) -> bool:
    if _IP_ADDRESS().fullmatch(host):
        return host.startswith("127.") or host == "0.0.0.0"
    return host == "[::1]" or _is_under(host, ("localhost", "host.docker.internal"))


def is_example(host: str) -> bool:
    return (
        _is_under(host, _EXAMPLES)
        or host.startswith(("your", "my-", "example."))
        or ("." not in host.strip("."))
    )


def is_only_read_about(host: str, rest: str) -> bool:
    """Returns whether the address is a namespace or documentation, which no program calls."""
    if host.startswith(("docs.", "doc.", "schemas.", "learn.", "developer.", "developers.")):
        return not host.startswith("docs.google.")
    return _is_under(host, _NAMESPACES + _REFERENCE_SITES) or "/docs/" in f"{rest}/"


def is_anonymous(host: str) -> bool:
    """Returns whether the host is a drop site or a bare public address, with no known owner."""
    if _IP_ADDRESS().fullmatch(host):
        return not is_loopback(host) and not _PRIVATE().match(host)
    return _is_under(host, _DROP_SITES)


def hosts_in(text: str) -> list[str]:
    found = text.find("://")
    hosts: list[str] = []
    while found >= 0:
        # Searched from each separator, since a pattern that ignores case is slow on a whole file.
        scheme = _SCHEME().search(text, max(0, found - 5), found)
        if match := scheme and URL().match(text, scheme.start()):
            hosts.append(match["host"].lower().rstrip("."))
        found = text.find("://", found + 3)
    return hosts
