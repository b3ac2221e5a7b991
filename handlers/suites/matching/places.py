"""Recognises paths, routes and line numbers, and decides when two of them are the same."""

import re

_EXTENSIONS = (
    "md|mdx|markdown|rst|txt|adoc|tsx?|jsx?|[cm][jt]s|vue|svelte|pyi?|ipynb|go|mod|rs|sol|java|kts?"
    "|scala|swift|rb|php|cs|c|h|cc|cpp|hpp|sh|bash|ps1|sql|proto|graphql|jsonc?|ya?ml|toml|ini|cfg"
    "|conf|xml|html?|s?css|csv|lock|tf|gradle|properties|png|jpe?g|gif|svg|pdf|dart|exs?|lua"
)
_FOLDERS = "src|docs?|lib|app|apps|pkg|cmd|internal|packages|contracts|tests?|scripts|tools|bin"
_BARE_FILES = "README|CHANGELOG|CONTRIBUTING|LICENSE|Makefile|Dockerfile|Gemfile|Procfile"
_PRODUCTS = r"(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three)\.js"
_SEGMENT = r"[A-Za-z0-9_.@~+-]++"
_END = r"(?![A-Za-z0-9_(]|\.[A-Za-z])"

PATH = re.compile(
    rf"""(?<![A-Za-z0-9_.@~+/-])(?!{_PRODUCTS})(?:
        /{{0,3}}(?:{_SEGMENT}/|\[[\w.]++\]/){{1,40}}
            (?:[A-Za-z0-9_.@+\[\]-]{{0,100}}\.[A-Za-z][A-Za-z0-9]{{0,9}}
              |(?:[^\W\0-~][\w-]{{0,30}}+/){{0,5}}[\w-]{{1,40}}+\.(?:{_EXTENSIONS})|{_BARE_FILES})
        |/?[A-Za-z0-9_][A-Za-z0-9_.-]{{0,100}}\.(?:{_EXTENSIONS})
        |[A-Za-z][A-Za-z0-9_-]{{0,100}}\.[a-z]{{1,6}}(?=:\d)
        |(?<=`)\w[\w-]{{0,40}}+\.(?:{_EXTENSIONS})
        |\.(?:env|[a-z]{{2,20}}(?:rc|ignore|config))(?:\.[a-z]{{1,20}}){{0,2}}
        |(?:\.\.?|{_FOLDERS})(?:/[A-Za-z0-9_@-]++){{1,40}}+/?
        |{_BARE_FILES}
    ){_END}""",
    re.X,
)
_SPAN = r"\d++(?:\s?[-–~〜]\s?L?\d++)?"
LINE = re.compile(
    rf"(?<![A-Za-z0-9_.])(?:(?i:lines?|ln|col|column)\.?[\s:]{{0,3}}{_SPAN}(?:(?:,| and) \d++)*"
    rf"|#?L{_SPAN}|{_SPAN}\s?行目?|(?<![一-鿿])行(?:番号)?[\s:]{{0,3}}{_SPAN})"
)
LINE_AFTER_PATH = re.compile(rf"`?(?:(?::L?{_SPAN}(?:,\d++)*)+|#L{_SPAN}|\s?\(\d++(?:,\s?\d++)?\))")

METHOD = re.compile(r"(?<![A-Za-z])(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)(?![A-Za-z])")
_PARAMETER = r"(?::[A-Za-z_]+|\$?\{[^{}/\s]{0,40}\}|<[^<>/\s]{1,40}>|\[[\w.]{1,40}\]|\*[a-z]+)"
PARAMETER = re.compile(rf"(?<=/){_PARAMETER}")
ROUTE = re.compile(
    rf"(?:(?<![A-Za-z])(?P<method>(?i:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS))[`\s|(\"']{{1,5}})?"
    rf"(?<![A-Za-z0-9_./<)\]}}-])(?P<route>(?:/(?:{_PARAMETER}|[A-Za-z0-9_-]++))++)/?"
    r"(?!\.?[A-Za-z])(?:\?[\w=&]++)?"
)
ROUTE_PREFIX = re.compile(r"^(?:/api)?(?:/v\d+)?(?=/)")
# A page or manifest, which many unrelated findings would name.
DESCRIBES_PROJECT = re.compile(
    r"(?:^|/)(?:\.env[^/]*|readme|changelog)$|\.(?:mdx?|rst|json|ya?ml|toml|mod|txt)$"
)


def path_key(path: str) -> str:
    segments = path.lower().replace("\\", "/").split("/")
    return "/".join(segment for segment in segments if segment not in ("", ".", ".."))


def file_stem(key: str) -> str:
    name = key.rpartition("/")[2]
    return name[:1] + name[1:].partition(".")[0]


def same_path(one: str, other: str) -> bool:
    """Tells whether one path ends the other in whole segments. One may lack the extension."""
    if ("." in one.rpartition("/")[2]) != ("." in other.rpartition("/")[2]):
        one, other = (re.sub(r"(?<=[^/])\.\w+$", "", key) for key in (one, other))
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def route_key(route: str) -> str:
    return re.sub(r"(?<=/)\d+(?=/|$)", "{}", PARAMETER.sub("{}", route)).lower()


def same_route(one: str, other: str) -> bool:
    """Tells whether two routes are equal, apart from an `/api/v1` that one leaves off."""
    shorter, longer = sorted((one, other), key=len)
    return longer.endswith(shorter) and ROUTE_PREFIX.sub("", one) == ROUTE_PREFIX.sub("", other)
