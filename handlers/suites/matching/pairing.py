"""Maximum one-to-one pairing of a bipartite graph."""

from collections import deque
from collections.abc import Mapping


def pair_most(strengths: Mapping[tuple[int, int], float]) -> dict[int, int]:
    """The right partner of each paired left. The strongest edges give way only for more pairs."""
    right_of: dict[int, int] = {}
    left_of: dict[int, int] = {}
    choices: dict[int, list[int]] = {}
    for left, right in sorted(strengths, key=lambda edge: (-strengths[edge], edge)):
        choices.setdefault(left, []).append(right)
        if left not in right_of and right not in left_of:
            right_of[left], left_of[right] = right, left

    # What a failed search reached leads nowhere until the pairing changes.
    reached_from: dict[int, int] = {}
    for start in [left for left in choices if left not in right_of]:
        free = _search(start, choices, left_of, reached_from)
        if free is None:
            continue
        while free is not None:
            left = left_of[free] = reached_from[free]
            right_of[left], free = free, right_of.get(left)
        reached_from = {}
    return right_of


def _search(
    start: int, choices: dict[int, list[int]], left_of: dict[int, int], reached_from: dict[int, int]
) -> int | None:
    """The free right at the end of the shortest augmenting path."""
    queue = deque([start])
    while queue:
        left = queue.popleft()
        for right in choices[left]:
            if right not in reached_from:
                reached_from[right] = left
                if right not in left_of:
                    return right
                queue.append(left_of[right])
    return None
