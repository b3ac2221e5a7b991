"""Holds the matcher's parameters, which benchmarks/triggers.py cross-validates."""

from msgspec import Struct


class Tuning(Struct, frozen=True):
    # A skill triggers from this score up, if it also has this share of the best skill's score.
    floor: float = 0.18
    ratio: float = 0.7

    # What a term weighs, where an ordinary word or a pair of Han characters weighs 1.
    common: float = 0.6  # an everyday word
    character: float = 0.3  # one Han character, or three hiragana
    translation: float = 0.6  # the English for a Chinese or Japanese word

    # How fast a term fades as more skills hold it.
    fading: float = 0.35
    # How far length dilutes a match; 0.5 is the cosine. Less does better, because the details of a
    # request and the other uses of a skill are no evidence against it.
    dilution: float = 0.25

    # Factors on a score.
    question: float = 0.6  # the request asks for an explanation, and not for work
    foreign: float = 2.0  # a CJK request and an English description, which can share little


SHIPPED = Tuning()
