"""Decides whether a change is proven, for descriptions and for instructions alike."""

from math import comb

from ..messages import Message, message

LEVEL = 0.05
# With no loss, the chance of this many gains is 1/32.
FEWEST_GAINS = 5


def chance_of(gained: int, lost: int) -> float:
    """Returns the p-value of the one-sided exact sign test over the cases that changed."""
    changed = gained + lost
    return sum(comb(changed, count) for count in range(gained, changed + 1)) / 2**changed


def doubt_about(gained: int, lost: int) -> Message | None:
    """Returns why a gain on held-out cases is no proof. `lost` counts cases of every kind."""
    if lost:
        return message("improve.breaks", count=lost)
    if chance_of(gained, lost) > LEVEL:
        return message("improve.may_be_chance", count=gained, least=FEWEST_GAINS)
    return None
