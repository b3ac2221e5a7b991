from math import comb

import pytest

from skillwarden.handlers.improving.gate import chance_of, doubt_about


@pytest.mark.parametrize("changed", range(40))
def test_a_change_that_changes_nothing_is_proven_at_most_one_time_in_twenty(changed):
    # Each case whose outcome differs is then as likely to be a gain as a loss.
    proofs = (gained for gained in range(changed + 1) if not doubt_about(gained, changed - gained))

    assert sum(comb(changed, gained) for gained in proofs) / 2**changed <= 1 / 20


def test_five_gains_and_no_loss_are_a_proof():
    assert (doubt_about(5, 0), chance_of(8, 2)) == (None, 56 / 1024)
    assert doubt_about(4, 0)
    assert doubt_about(30, 1)
