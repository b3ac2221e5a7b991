"""Splits a text into ordinary words and key terms, which survive rewording and translation."""

import re
import unicodedata
from typing import Literal, NamedTuple

from . import places

Kind = Literal["name", "route", "number", "path"]

_URL = re.compile(r"https?://(?P<host>[A-Za-z0-9.:-]++)(?P<rest>[A-Za-z0-9_./:{}%~-]*)")
_DATE_OR_COUNT = re.compile(
    r"(?<![\d.])(?:\d{4}-\d\d-\d\d|\d++\s?(?:件|箇所|(?:issues?|findings?|places)\b))|#\d+"
)
_NUMBER = re.compile(r"(?<![A-Za-z0-9_.])v?(\d{1,3}(?:,\d{3})++(?!\d)|\d++(?:\.\d++)*+)")
_NAME = re.compile(
    r"(?<![A-Za-z0-9_])(?:--|[@#$])?[A-Za-z_]\w*+(?:(?:[.-]|::)[A-Za-z_]\w*+)*+", re.A
)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_+[A-Za-z0-9]|^--|^__")
_JAPANESE = re.compile("[ぁ-ヶ一-鿿]")


class KeyTerm(NamedTuple):
    kind: Kind
    key: str
    written: str
    # Unlikely to be shared by chance: `validateToken` and `1.2.0`, but not `options` or `30`.
    strong: bool = True
    methods: frozenset[str] = frozenset()

    @property
    def bucket(self) -> str:
        """Returns a key that is equal for any two terms that may be the same."""
        if self.kind == "path":
            return places.file_stem(self.key)
        return places.ROUTE_PREFIX.sub("", self.key) if self.kind == "route" else self.key

    def same_as(self, other: "KeyTerm") -> bool:
        if self.kind != other.kind:
            return False
        if self.kind == "path":
            return places.same_path(self.key, other.key)
        if self.kind == "route":
            clash = self.methods and other.methods and not self.methods & other.methods
            return not clash and places.same_route(self.key, other.key)
        return self.key == other.key


class TextTerms(NamedTuple):
    terms: tuple[KeyTerm, ...]
    # Words with nothing to mark them as code. One is a name if the other side writes it as one.
    plain: tuple[KeyTerm, ...]
    # The text without its paths, routes and numbers.
    prose: str
    cites_line: bool

    @property
    def paths(self) -> list[KeyTerm]:
        return [term for term in self.terms if term.kind == "path"]


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\\", "/")


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def read_terms(text: str) -> TextTerms:
    terms: list[KeyTerm] = []
    text = _URL.sub(lambda url: _take_url(url, terms), normalise(text))
    text, after_paths = _take_paths(text, terms)
    text, in_words = places.LINE.subn(" ", text)
    methods = frozenset(places.METHOD.findall(text))
    text = places.ROUTE.sub(lambda route: _take_route(route, methods, terms), text)
    text = _NUMBER.sub(lambda number: _take_number(number, terms), _DATE_OR_COUNT.sub(" ", text))
    names, plain = _names(text)
    cites_line = after_paths or bool(in_words)
    return TextTerms(tuple(dict.fromkeys(terms + names)), tuple(plain), text, cites_line)


def _take_url(url: re.Match[str], terms: list[KeyTerm]) -> str:
    host, _, port = url["host"].partition(":")
    if host in ("localhost", "127.0.0.1") or places.PATH.fullmatch(url["rest"]):
        return f" {port} {url['rest']}"
    written = url[0].rstrip(".:/")
    terms.append(KeyTerm("name", name_key(written.partition("//")[2]), written))
    return " "


def _take_paths(text: str, terms: list[KeyTerm]) -> tuple[str, bool]:
    kept, position, cites_line = [], 0, False
    while path := places.PATH.search(text, position):
        terms.append(KeyTerm("path", places.path_key(path[0]), path[0]))
        line = places.LINE_AFTER_PATH.match(text, path.end())
        kept += [text[position : path.start()], " `" if line and "`" in line[0] else " "]
        position = (line or path).end()
        cites_line |= bool(line)
    return "".join(kept) + text[position:], cites_line


def _take_route(route: re.Match[str], nearby: frozenset[str], terms: list[KeyTerm]) -> str:
    methods = frozenset([route["method"].upper()]) if route["method"] else nearby
    written = f"{route['method'] or ''} {route['route']}".strip()
    terms.append(KeyTerm("route", places.route_key(route["route"]), written, methods=methods))
    return " " + "`" * route[0].count("`")


def _take_number(number: re.Match[str], terms: list[KeyTerm]) -> str:
    key = re.sub(r"^(\d+\.\d+)\.0$", r"\1", number[1].replace(",", ""))
    terms.append(KeyTerm("number", key, number[0], strong=number[1].count(".") > 1))
    return " "


def _names(text: str) -> tuple[list[KeyTerm], list[KeyTerm]]:
    names, plain = [], []
    # Japanese prose has no other use for a Latin word than to name something.
    japanese = len(_JAPANESE.findall(text)) * 4 >= len(_NAME.findall(text))
    for index, stretch in enumerate(text.split("`")):
        for match in _NAME.finditer(stretch):
            before, after = stretch[match.start() - 1 : match.start()], stretch[match.end() :][:1]
            called = after == "(" and not stretch.startswith("(s)", match.end())
            quoted = before == after and before in ("'", '"')
            marked = index % 2 == 1 or japanese or called or quoted or match[0][0] in "#$"
            *owners, member = re.split(r"\.|::", match[0])
            marked |= bool(owners)
            for part in [member, *owners]:
                if part.startswith("@") or is_commonplace(part) or not name_key(part):
                    continue
                compound = bool(_COMPOUND.search(part)) or (marked and "-" in part)
                # `Orders.create` and `Orders.cancel` are different things.
                term = KeyTerm("name", name_key(part), part, strong=compound and part == member)
                (names if compound or marked or part.isupper() else plain).append(term)
    return names, plain


def stem(word: str) -> str:
    """Returns a crude stem, which is the same for `link`, `links`, `linked` and `linking`."""
    return re.sub(r"(?<=...)(?:ations?|ings?|ies|ied|ed|es|(?<!s)s|e|y)$", "", word.lower())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_GRAMMAR = _stems("""
    a an the this that these those it its is are was were be been being has have had do does did
    doesn isn aren don of in on at to for from by with without as and or but not no nor so if than
    then there which what where when who while whereas though although still only also any all
    each every some both either other can cannot could should would must may will never now longer
    into out up about via per vs etc yet just instead however because we you they their anywhere
""")
# What any finding might say, whatever it is about.
_COMMONPLACE = _stems("""
    doc docs document documented documentation undocumented readme comment commented code source
    file folder directory path line page section guide example sample snippet function func fn def
    method class interface type struct enum contract module package const let var variable export
    import async await return public private external internal static default new pub self symbol
    param parameter arg argument notice dev tag signature string str number int uint uint256 bool
    boolean void null nil none true false env environment config configuration setting key api
    endpoint route router handler url http https get post put patch delete version ref reference
    missing lack absent exist mention describe description list say state show use call define
    declare implement implementation actual expected found report flag issue problem error warning
    critical info high medium low stale outdated old wrong incorrect broken mismatch match differ
    drift deprecated test helper mock stub barrel todo fixme note fix name project repo id ok
    natspec jsdoc tsdoc godoc docstring typescript javascript python go golang solidity rust java
    fastapi gin express openapi graphql github markdown json yaml toml html css sql cli sdk rest
""")
_COMMONPLACE_JAPANESE = re.compile(
    "ドキュメント|ファイル|コード|コメント|エクスポート|エンドポイント|バージョン|サンプル"
    "|パラメータ|未記載|記載|記述|文書化?|存在|関数|引数|環境変数|変数|参照|未?実装|未?定義"
    "|不?一致|報告|検出|説明|問題|使用|公開|不足|欠落|実際|行目"
)
_WORD = re.compile(
    r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])|[ァ-ヶー]{2,}|[一-鿿々]{2,}|[^\W\d_\0-~ぁ-鿿]{2,}"
)


def is_commonplace(word: str) -> bool:
    return len(word) < 2 or stem(word) in _GRAMMAR or stem(word) in _COMMONPLACE


def words_of(text: str, *, commonplace: bool = False) -> dict[str, str]:
    """Returns the words keyed by stem. Kanji go in pairs, as nothing marks where words end."""
    if not commonplace:
        text = _COMMONPLACE_JAPANESE.sub(" ", text)
        # Before NatSpec is split into two words that look telling.
        text = re.sub("[A-Za-z]+", lambda word: "" if is_commonplace(word[0]) else word[0], text)
    words: dict[str, str] = {}
    for word in _WORD.findall(text):
        if "一" <= word[0] <= "鿿":
            words.update((word[at : at + 2],) * 2 for at in range(len(word) - 1))
        elif stem(word) not in _GRAMMAR if commonplace else not is_commonplace(word):
            words.setdefault(stem(word).rstrip("ー"), word)
    return words
