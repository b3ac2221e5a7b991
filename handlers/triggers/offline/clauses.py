"""Separates what a description offers from what it rules out."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=。)|\n\s*\n")
_RULES_OUT = re.compile(
    r"\b(?:(?:do not|don't|never|should not|must not|does not|doesn't|not to)"
    r" (?:be )?(?:use|trigger|invoke|activate|apply|load|fire|cover|handle)\w*"
    r"|not (?:intended |meant |suitable )?for|skip (?:for|when|if)|out of scope)\b"
    r"|不(?:适用|適用|用于|用於|要用|触发|负责|处理)",
    re.IGNORECASE,
)
_RULES_OUT_BEFORE = re.compile("使わない|使用しない|対象外|発動しない")


def split_description(text: str) -> tuple[str, str]:
    """The parts of a normalised description that offer the skill, and those that rule it out."""
    offered: list[str] = []
    refused: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        if marker := _RULES_OUT.search(sentence):
            offered.append(sentence[: marker.start()])
            refused.append(sentence[marker.end() :])
        elif marker := _RULES_OUT_BEFORE.search(sentence):
            refused.append(sentence[: marker.start()])
        else:
            offered.append(sentence)
    return "\n".join(offered), "\n".join(refused)
