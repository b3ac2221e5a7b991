"""What the extractors learn from source code, in the same shape for every language."""

from dataclasses import dataclass, field

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


@dataclass(frozen=True, order=True)
class Location:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, order=True)
class Finding:
    location: Location
    message: str


@dataclass(frozen=True)
class Parameter:
    name: str  # Empty when unnamed or destructured.
    optional: bool = False
    variadic: bool = False


@dataclass(frozen=True)
class NatSpec:
    notice: str
    parameters: tuple[str, ...]
    return_count: int
    inherits: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: str  # function, method, class, type, value, contract, constructor, event or error
    location: Location
    parameters: tuple[Parameter, ...] | None = None  # None when the signature is unknown.
    owner: str = ""
    exported: bool = True
    needs_docs: bool = True
    return_count: int = 0
    natspec: NatSpec | None = None

    @property
    def signature(self) -> str:
        names = ", ".join(parameter.name or "_" for parameter in self.parameters or ())
        return f"{self.name}({names})"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    location: Location
    router: str = ""

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class Mount:
    """The router `child` is served under `prefix` of the router `parent`."""

    parent: str
    child: str
    prefix: str


@dataclass(frozen=True)
class ConfigKey:
    name: str
    default: str | None
    location: Location


@dataclass(frozen=True)
class Binding:
    """An import or re-export: `name` here is `original` of `module` (empty: this file)."""

    name: str
    module: str
    original: str
    location: Location
    exported: bool = False


@dataclass(frozen=True)
class Call:
    name: str
    qualifier: str
    argument_count: int
    location: Location
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Version:
    name: str
    number: str
    location: Location


@dataclass
class Source:
    path: str
    language: str
    package: str = ""
    symbols: list[Symbol] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    routers: dict[str, str] = field(default_factory=dict)  # Name to its own prefix.
    mounts: list[Mount] = field(default_factory=list)
    config_keys: list[ConfigKey] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    identifiers: set[str] = field(default_factory=set)
    error_line: int | None = None
