"""Rules on the description, from which an agent decides to use the skill."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ...agents.registry import AGENTS
from ..finding import Hit
from ..rule import SkillSource, rule

SHORTEST = 20
CONCISE_LIMIT = 200
HARD_LIMIT = 1024
_FEWEST_WORDS = 4

_UNWRITTEN = re.compile(
    r"todo:|tbd\b|replace with|(?:a )?(?:brief |short )?description (?:of|here|goes)"
)
_TAG = re.compile(r"<[A-Za-z/]")
_FIRST_PERSON = re.compile(
    r"\b(?:I can(?!'t|’t)|You can use this to|This helps you)\b"
    r"|お手伝いできます|お手伝いします|ご支援します"
)
# What a user might say is quoted, and is rightly in the first person.
_QUOTATION = re.compile(r'"[^"]{0,200}+"|“[^”]{0,200}+”|「[^」]{0,200}+」|(?<!\w)\'[^\']{0,200}+\'')
_OCCASION = re.compile(
    r"\b(?:when(?:ever)?|trigger(?:s|ed)?|any ?time)\b|\bsay [\"']"
    r"|\b(?:use[ds]?|invoked?|appl(?:y|ies)|activate[ds]?|run|load|call|read|useful|ideal|best)"
    r"(?: (?:this|it|the|skill|only|proactively|automatically|immediately|first)){0,4}"
    r" (?:before|after|if|for|during|while|once|on|at|to|in|as|across|with)\b"
    r"|\b(?:if|after|once) (?:the |a )?(?:user|you|someone|asked)|\busers? (?:ask|want|need|say)"
    r"|\b(?:intended|designed|meant|suited|suitable|good|great|perfect|helpful|recommended|needed|"
    r"required|essential|relevant|applicable|appropriate) (?:for|to|if|before|after|during)\b"
    r"|\b(?:reach for|turn to|consult|prefer|choose|pick|select|start with) (?:this|it)\b"
    r"|\b(?:for|on|handles|answers|responds to) (?:\w++ ){0,2}(?:requests?|questions?|tasks?|"
    r"mentions?) (?:about|like|such as|of|to|that|involving|related)\b"
    r"|(?:^|[.;] )(?:before|after|while|during|upon|if|for (?:any|all|every|anyone|use))\b"
    r"|\b(?:before|after|while|prior to) \w{2,20}ing\b|\bin (?:case of|response to)\b"
    r"|\b(?:use[ds]?|invoked?) proactively|\b(?:keywords?|use cases?|use for|phrases):"
    r"|\bentry point for\b|\b(?:before|after|on) (?:every|each|any)\b"
)
# The skill's own name stands for "this skill", as in "Use plotkit for custom axes".
_BY_NAME = re.compile(
    r"\b(?:use|prefer|choose|pick) `?([\w.-]{1,64}+)`? (?:for|to|if|on|with|in)\b"
)
_BY_HAND = re.compile(
    r"\b(?:slash.command|(?:run|invoked?|called|use) (?:only )?(?:manually|by hand|explicitly)|"
    r"manual(?:ly)?[ -](?:only|invo|run)|user-invoked)|(?:usage:?|run|type|via|as|with) `?/[a-z]|"
    r"^/[a-z]|手動で(?:実行|起動|呼)|スラッシュコマンド"
)
# A plugin's command is typed as /plugin:name.
_SLASH_COMMAND = re.compile(r"/(?<![^`\s]/)(?:[\w-]{1,64}+:)?([\w-]{1,64}+)(?!/)")
_ARGUMENT_KEYS = ("argument-hint", "arguments", "command")
_JAPANESE_OCCASIONS = (
    *("場合", "とき", "発動", "起動", "トリガー", "言われたら", "などで", "」など"),
    *("リクエストで", "依頼で", "指示で", "で使用する", "で使う", "に使う", "に使用", "必ず使"),
    *("の際", "る際", "た際", "る時", "た時", "い時", "時に", "際に", "前に", "後に"),
    *("に利用", "で利用", "使用時", "向け", "に最適", "に役立", "ために使", "用途", "たら", "場面"),
    *("依頼に", "質問に", "要求に", "に対応", "呼び出", "」と", "」で", "時は", "際は", "時の"),
)
_CHINESE_OCCASIONS = (
    *("当用户", "當用戶", "當使用者", "时使用", "時使用", "时调用", "适用", "適用", "适合", "適合"),
    *("用于", "用於", "触发", "觸發", "场景", "場景", "当需要", "當需要", "如果"),
)
_KANA = re.compile("[ぁ-ヶ]")
_ENGLISH_WORD = re.compile(r"\b(?:the|and|for|with|of|to|from|an?|that|this|into)\b")
_OTHER_LANGUAGE_WORD = re.compile(r"\b(?:de|la|el|le|les|und|der|die|para|que|des|che|het|een)\b")
_CUT = re.compile(r"[ \t](#[^\s#])")


def _description(skill: SkillSource) -> str:
    return skill.front.text("description")


@rule("DESC_MISSING", default="error", strict="error")
def missing(skill: SkillSource) -> Iterator[Hit]:
    if skill.front.problem is None:
        value = skill.front.fields.get("description")
        if value and value.kind not in ("text", "null"):
            yield skill.hit_at("description", "not_text")
        elif not _description(skill):
            yield skill.hit_at("description")


@rule("DESC_HARD_LIMIT", default="error", strict="error")
def over_hard_limit(skill: SkillSource) -> Iterator[Hit]:
    if (length := len(_description(skill))) > HARD_LIMIT:
        yield skill.hit_at("description", length=length, limit=HARD_LIMIT)


@rule("DESC_TOO_LONG", default="info", strict="warning")
def too_long(skill: SkillSource) -> Iterator[Hit]:
    if CONCISE_LIMIT < (length := len(_description(skill))) <= HARD_LIMIT:
        yield skill.hit_at("description", length=length, limit=CONCISE_LIMIT)


@rule("DESC_TOO_SHORT", default="info", strict="error")
def too_short(skill: SkillSource) -> Iterator[Hit]:
    if 0 < (length := len(_description(skill))) < SHORTEST:
        yield skill.hit_at("description", length=length, limit=SHORTEST)


@rule("DESC_CUT_BY_COMMENT", default="warning", strict="warning")
def cut_by_comment(skill: SkillSource) -> Iterator[Hit]:
    value = skill.front.fields.get("description")
    if skill.entry is None or value is None or value.style or not value.text:
        return
    line = "".join(skill.entry.text.split("\n", value.line)[value.line - 1 : value.line])
    if (cut := _CUT.search(line)) and line[: cut.start()].rstrip().endswith(value.text):
        yield replace(skill.hit_at("description"), span=(cut.start(1), len(line)))


@rule("DESC_MULTILINE", default="info", strict="error")
def block_scalar(skill: SkillSource) -> Iterator[Hit]:
    if _description(skill) and skill.front.fields["description"].style in (">", "|"):
        yield skill.hit_at("description")


@rule("DESC_XML_TAG", default="info", strict="error")
def xml_tag(skill: SkillSource) -> Iterator[Hit]:
    if _TAG.search(_description(skill)):
        yield skill.hit_at("description")


@rule("DESC_FIRST_PERSON", default="info", strict="warning")
def first_person(skill: SkillSource) -> Iterator[Hit]:
    text = _description(skill)
    if _FIRST_PERSON.search(text) and (found := _FIRST_PERSON.search(_QUOTATION.sub("", text))):
        yield skill.hit_at("description", words=found[0])


@rule("DESC_NO_TRIGGER", default="warning", strict="warning")
def no_trigger(skill: SkillSource) -> Iterator[Hit]:
    front = skill.front
    text = " ".join(_description(skill).lower().split())
    if not text or front.text("when_to_use") or front.is_hidden_from_model:
        return
    if not _names_occasion(skill, text) and _is_understood(text):
        # A model infers the occasion from what a skill does, if the description says that much.
        is_bare = text.isascii() and (len(text.split()) < _FEWEST_WORDS or _UNWRITTEN.match(text))
        is_felt = is_bare and not _is_run_by_hand(skill, text)
        yield skill.hit_at("description", severity=None if is_felt else skill.lowered("info"))


def _names_occasion(skill: SkillSource, text: str) -> bool:
    if _OCCASION.search(text):
        return True
    if any(cue in text for cue in _JAPANESE_OCCASIONS + _CHINESE_OCCASIONS):
        return True
    name = skill.front.text("name").lower()
    return not {name, *name.split("-")}.isdisjoint(_BY_NAME.findall(text))


def _is_run_by_hand(skill: SkillSource, text: str) -> bool:
    """Returns whether the skill is written as a command that a person calls by name."""
    front = skill.front
    if any(key in front.fields for key in _ARGUMENT_KEYS) or "$ARGUMENTS" in front.body:
        return True
    if front.text("user-invocable").lower() == "true" or _BY_HAND.search(text):
        return True
    if skill.folder.name in _SLASH_COMMAND.findall(front.body):
        return True
    markers = (agent.manual_marker for agent in AGENTS.values() if agent.manual_marker)
    files = skill.by_path
    return any(name in files and re.search(pattern, files[name].text) for name, pattern in markers)


def _is_understood(text: str) -> bool:
    """Returns whether the text is English or Japanese, the languages whose phrases are known."""
    if _KANA.search(text):
        return True
    foreign_letters = sum(not c.isascii() and c.isalpha() for c in text)
    foreign_words = len(_OTHER_LANGUAGE_WORD.findall(text))
    return foreign_letters <= len(text) // 50 and foreign_words <= len(_ENGLISH_WORD.findall(text))
