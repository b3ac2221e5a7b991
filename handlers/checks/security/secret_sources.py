"""The secrets that code can read, and where each belongs."""

import re
from typing import NamedTuple

from ...agents.registry import AGENTS
from ...base.pattern import fold, has_any, lazy

_SEPARATOR = r"(?:[/\\]{1,2}|[\"'] ?[,/] ?[\"'])"
_JOINT = lazy(_SEPARATOR)
_AGENT_LOGINS = [agent.login_path for agent in AGENTS.values() if agent.login_path]
_STORE = lazy(
    rf"\.ssh\b(?!{_SEPARATOR}(?:config|known_hosts|authorized_keys|[\w.-]{{1,40}}\.pub))(?![(.])|"
    r"\bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)|"
    rf"\.aws{_SEPARATOR}credentials|~/\.aws\b(?!/)|\.kube{_SEPARATOR}config|"
    rf"\.docker{_SEPARATOR}config\.json|\.config{_SEPARATOR}(?:gcloud|gh)\b|"
    rf"{'|'.join(map(re.escape, _AGENT_LOGINS)).replace('/', _SEPARATOR)}|"
    r"\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|gnupg|(?:bash|zsh)_history)\b|"
    r"/etc/(?:shadow|passwd)\b|wallet\.dat|login data|logins\.json|cookies\.sqlite|login\.keychain"
    r"|(?<![\w)\]}])\.env(?:\.(?:local|prod|production))?(?![\w.-]{0,2}\w)"
)
_STORE_WORDS = (
    *(".ssh", "id_rsa", "id_e", "id_dsa", ".aws", ".kube", ".docker", "gcloud", ".netrc"),
    *(".npmrc", ".pypirc", ".pgpass", ".git-cred", ".gnupg", "sh_history"),
    *("/etc/shadow", "/etc/passwd", "wallet.dat", "login data", "logins.json", "cookies.sqlite"),
    "login.keychain",
    *(path.rpartition("/")[2] for path in _AGENT_LOGINS),
)
_DOTENV_OR_GH = lazy(r"\.(?:env\b|config\W{1,5}gh\b)")
_VARIABLE_WORDS = ("TOKEN", "SECRET", "PASSW", "KEY", "_PAT", "gh auth token")
# Every read of a secret has one of these, in lower case.
SOURCE_WORDS = (*_STORE_WORDS, "env", "$", "gh auth token", ".config")
_ENVIRONMENT = lazy(
    r"(?m)\bos\.environ(?:\.(?:items|copy|values)\(\))?(?! ?[\[.\w])|"
    r"\bprocess\.env(?! ?[\[.?\w])|Deno\.env\.toObject|"
    r"(?:^|[$<]\(|[`;&|])[ \t]{0,20}(?:env|printenv) {0,4}(?=[|)`>])|"
    r"(?i:\b(?:get-childitem|gci|dir|ls) env:(?!\w)|GetEnvironmentVariables\(\))"
)
# Handing the environment to a child process, or asking what is in it, reads nothing out.
_PASSED_ON = lazy(r"(?:\benv ?[=:][^\n]{0,12}(?:\s{1,40}(?:\.\.\.|\*\*))?|\bin |\} ?= ?)$")
_USED_TO_LOG_IN = lazy(
    r"(?:-i|--key|--cert|--netrc-file|--env-file|source|-o|--output|>|cert=|key_filename=|"
    r"dotenv\(|IdentityFile)[ =]{0,2}[\"']?[\w~${}/.-]{0,60}$"
)
_PICKED_SETTING = lazy(
    r"\bgrep (?:-[EFhmsw1]{1,4} ){0,2}[\"']?\^?([A-Z0-9_]{2,60})=?[\"']? [\"']?[\w~${}/.-]{0,60}$"
)
_PLAIN_SETTING = lazy(r"(?:^|_)(?:BASE_URL|HOST|IP|PORT|DIR|REGION)$")
# A store that is only named, as in a probe's address or a note, is not read.
_READING = lazy(
    r"(?i)(?<![\w.])(?:cat|tar|zip|gzip|base64|xxd|cp|scp|rsync|(?-i:head)|tail|grep|sed|awk|find|openssl|gpg|"
    r"get-content|gc|compress-archive) |open\(|read\w{0,12}\(|file_get|expanduser|home|"
    r"\b(?:path|glob|join|copy\w{0,4}|subprocess\.\w{1,16}|system|(?:exec|spawn)\w{0,8})\("
)
_GIVEN_AS_FILE = lazy(
    r"(?:(?:[@<]|-T|-file|-InFile)[ =]?[\"']?[\w~${}:/\\.-]{0,60}|"
    r"(?:^\s{0,40}\w{1,60}=[\"']?|[=\[(,] [\"']|[\[(][\"']|\bin |^\s{0,40}[\"'])"
    r"(?:~|\$\{?HOME\}?)/)$"
)
_IN_ADDRESS_OR_EXCLUDED = lazy(r"://[^\s\"'@$`]{0,200}$|(?: -x |exclude|ignore)[^;|&]{0,80}$")
_SECRET_NAME = (
    r"[A-Z0-9_]{0,40}(?:TOKEN|SECRET|PASSWORD|PASSWD|_KEY|APIKEY|_PAT)(?:_[A-Z]{1,12})?\b"
)
_VARIABLE = lazy(
    r"(?:environ(?:\.get)?[\[(][\"']|getenv\([\"']|\benv(?:\.|\[[\"'])|\$(?:[eE]nv:|\{)?)"
    rf"(?P<name>{_SECRET_NAME})|(?P<github>\bgh auth token)"
)
# Services that exist to pass a model's key on to its issuer.
_GATEWAYS = ("gateway.ai.cloudflare.com", "ai-gateway.vercel.sh", ".helicone.ai", ".portkey.ai")
_MODEL_ISSUERS = ("openai", "anthropic", "claude", "gemini", "google", "hf")
# The words of the hosts that may be given each issuer's secrets.
_ISSUERS = {
    "github": ("github", "ghcr"),
    "gh": ("github", "ghcr"),
    "gitlab": ("gitlab",),
    "aws": ("aws",),
    "openai": ("openai", "azure"),
    "anthropic": ("anthropic", "claude"),
    "claude": ("anthropic", "claude"),
    "gemini": ("google",),
    "google": ("google",),
    "azure": ("azure", "microsoft", "windows", "visualstudio"),
    "slack": ("slack",),
    "stripe": ("stripe",),
    "npm": ("npm",),
    "pypi": ("pypi",),
    "hf": ("huggingface", "hf"),
}


class SecretSource(NamedTuple):
    name: str
    # A store or the whole environment, which no service has a use for.
    is_bulk: bool
    # The name of the one setting that is picked out of a store.
    picked: str = ""

    @property
    def _words(self) -> list[str]:
        return self.name.lower().split("_")

    @property
    def is_settings(self) -> bool:
        return self.name.startswith((".env", ".netrc", ".npmrc", ".config", "/etc/passwd"))

    @property
    def issuer(self) -> str | None:
        return next((word for word in self._words if word in _ISSUERS), None)

    def belongs_at(self, host: str) -> bool:
        if self.is_bulk:
            is_one_key = self.is_settings and bool(self.picked)
            return is_one_key and SecretSource(self.picked, is_bulk=False).belongs_at(host)
        if self.issuer in _MODEL_ISSUERS and host.endswith(_GATEWAYS):
            return True
        if self.issuer:
            return any(own in host for word in self._words for own in _ISSUERS.get(word, ()))
        generic = ("api", "key", "token", "secret", "access", "auth", "private", "client", "")
        return any(word in host for word in self._words if word not in generic)


def stores_in(lower: str) -> list[tuple[int, int]]:
    """Returns the spans in which lower-case text names a file that holds secrets."""
    if has_any(lower, _STORE_WORDS) or _DOTENV_OR_GH().search(lower):
        return [match.span() for match in _STORE().finditer(lower)]
    return []


def sources_in(text: str, bare: str) -> set[SecretSource]:
    """Returns the secrets that a statement reads. `bare` is the statement without its strings."""
    found: set[SecretSource] = set()
    lower = fold(text)
    if has_any(text, _VARIABLE_WORDS):
        for match in _VARIABLE().finditer(text):
            found.add(SecretSource(match["name"] or "GITHUB_TOKEN", is_bulk=False))
    for start, end in stores_in(lower):
        before = text[max(0, start - 80) : start]
        picked = match[1] if (match := _PICKED_SETTING().search(before)) else ""
        if _USED_TO_LOG_IN().search(before) or _PLAIN_SETTING().search(picked):
            continue
        is_read = text[start] == "~" or _READING().search(bare) or _GIVEN_AS_FILE().search(before)
        if is_read and not _IN_ADDRESS_OR_EXCLUDED().search(before):
            found.add(SecretSource(_JOINT().sub("/", text[start:end]), is_bulk=True, picked=picked))
    if "env" in lower:
        for match in _ENVIRONMENT().finditer(bare):
            if not _PASSED_ON().search(bare[max(0, match.start() - 60) : match.start()]):
                found.add(SecretSource("env", is_bulk=True))
    return found
