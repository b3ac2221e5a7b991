"""Turns a skill's name and description into the weighted terms that it offers and rules out."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ..roster import ListedSkill
from .terms import WeightedTerm, cjk_share, normalise, terms, weights
from .tuning import Tuning

_REPETITION = 0.3
_MOSTLY_ENGLISH = 0.3

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\s])|(?<=。)|\n\n")
# A quoted request such as "do not use mocks" is an example, and rules nothing out.
_QUOTED = re.compile(r'"[^"]{1,200}"|“[^“”]{1,200}”|「[^「」]{1,200}」|『[^『』]{1,200}』')

# English and Chinese put the refusal before its subject.
_OPENS_REFUSAL = re.compile(
    r"\b(?:(?:do not|don['’]t|never|should not|must not|does not|doesn['’]t|not to)"
    r"\s(?:be\s)?(?:use|trigger|invoke|activate|apply|load|fire|cover|handle)[sd]?(?:ed)?"
    r"|not\s(?:intended\s|meant\s|suitable\s|designed\s)?for"
    r"|skip\s(?:this skill\s|this\s|it\s)?(?:only\s)?(?:for|when|if)"
    r"|out of scope(?=:)|excludes(?=:))\b"
    r"|不(?:适用|適用|适合|適合|要?用[于於]|[要应應]?(?:触发|觸發)|负责|負責|处理|處理|包括)[于於]?"
    r"|(?:不要|请勿|請勿)(?:使用|用)|(?:対象外|非対象)(?=:)",
    re.IGNORECASE,
)
# Japanese puts it after, as Chinese may. Before the sentence's end, the same verbs describe a
# symptom that the skill is for: 起動しないとき.
_CLOSES_REFUSAL = re.compile(
    r"(?:使わない|使いません|扱わない|扱いません|用いない|含まない|対象外|範囲外"
    r"|(?:使用|利用|発動|起動|発火|トリガー|対応|対象と|対象に)(?:しない|しません)"
    r"|(?:不适用|不適用|不触发|不觸發|不要使用|请勿使用)(?:[本此该]技能)?)"
    r"(?:こと|です|とする|でください)?\s?(?:[。(—]|$)"
)
# "For X, use other-skill" hands X to a sibling.
_HANDS_OVER = re.compile(
    r"^\s*for\b.{1,300}?\b(?:use|see|defer to|prefer)\s(?!this\b|it\b|when\b)"
    r"|\b(?:use|see|prefer)\s(?!this\b|it\b|when\b)(?:\S+\s){1,4}instead\b(?!\sof)"
    r"|(?:は|なら)、?\s?`?[a-z0-9]+-[a-z0-9 /-]{1,80}`?\s?(?:スキル)?を使"
    r"|[请請应應]?改用\s?`?[a-z]",
    re.IGNORECASE,
)
_OFFERS_AGAIN = re.compile(
    r"\b(?:unless|except)\b|[;\n]\s?(?:use|trigger)s? (?:it |this skill )?when\b", re.IGNORECASE
)


class Profile(NamedTuple):
    name: str
    text: str  # the name and what the description offers
    terms: list[WeightedTerm]
    offered: dict[str, float]
    refused: dict[str, float]
    english: bool


def profile(skill: ListedSkill, tuning: Tuning) -> Profile:
    offers, refusals = _split_description(normalise(skill.description))
    text = f"{offers}\n{normalise(skill.name)}"
    found = terms(text, tuning)
    counts = Counter(term.key for term in found)
    offered = {
        key: weight * (1 + _REPETITION * math.log(counts[key]))
        for key, weight in weights(found).items()
    }
    # In "Edits PDFs. Not for scanned PDFs", only "scanned" counts against the skill.
    refused = weights(term for term in terms(refusals, tuning) if term.key not in offered)
    return Profile(skill.name, text, found, offered, refused, cjk_share(found) < _MOSTLY_ENGLISH)


def _split_description(text: str) -> tuple[str, str]:
    """Returns the text of a normalised description that offers the skill, and the refusals."""
    offered: list[str] = []
    refused: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        before, refusal, after = _split_sentence(sentence)
        offered += (before, after)
        refused.append(refusal)
    return "\n".join(filter(None, offered)), "\n".join(filter(None, refused))


def _split_sentence(sentence: str) -> tuple[str, str, str]:
    """Returns the text before the refusal, the refused text, and the text after the refusal."""
    unquoted = _QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)
    if marker := _CLOSES_REFUSAL.search(unquoted):
        return "", sentence[: marker.start()], ""
    if marker := _OPENS_REFUSAL.search(unquoted):
        again = _OFFERS_AGAIN.search(unquoted, marker.end())
        end = again.start() if again else len(sentence)
        return sentence[: marker.start()], sentence[marker.end() : end], sentence[end:]
    if marker := _HANDS_OVER.search(unquoted):
        start = unquoted.rfind(";", 0, marker.start()) + 1
        return sentence[:start], sentence[start:], ""
    return sentence, "", ""
