from datetime import UTC, datetime

import pytest

from skillwarden.handlers.notify.quiet_hours import is_quiet, parse_quiet_hours


@pytest.mark.parametrize("span", ["22:00-08:00", "22 - 8", "22:00 to 8:00", "２２:００〜８:００"])
def test_a_span_over_midnight(span):
    quiet = [h for h in range(24) if is_quiet(span, datetime(2026, 1, 1, h, 0, tzinfo=UTC))]

    assert quiet == [*range(8), 22, 23]


@pytest.mark.parametrize("span", ["22:00", "10pm-8am", "25:00-08:00", "8-8", "24:30-1:00"])
def test_what_is_no_span(span):
    assert parse_quiet_hours(span) is None
