"""A stored time is read rightly or refused."""

import pytest

from plangate.audit.reading.times import instant, shown


@pytest.mark.parametrize(
    ("stored", "time_format", "read"),
    [
        (20260301090005, None, "2026-03-01 09:00:05Z"),
        ("20260301090005123", None, "2026-03-01 09:00:05.123000Z"),
        ("20260301090005.5", None, "2026-03-01 09:00:05.500000Z"),
        ("202603010905", None, "2026-03-01 09:05:00Z"),
        (20260301, None, "2026-03-01 00:00:00Z"),
        ("20260301T090005Z", None, "2026-03-01 09:00:05Z"),
        (2026030109, "%Y%m%d%H", "2026-03-01 09:00:00Z"),
        ("46082,375", "excel", "2026-03-01 09:00:00Z"),
        (2461100.875, "julian", "2026-03-01 09:00:00Z"),
        (1772355600000, None, "2026-03-01 09:00:00Z"),
    ],
)
def test_numbers_that_are_times(stored, time_format, read):
    assert shown(instant(stored, time_format)) == read


@pytest.mark.parametrize(
    "stored",
    [
        0,
        -1,
        17,
        46082.42,  # Excel
        2461100.875,  # Julian days
        794_048_400,  # seconds since 2001
        639_079_524_000_000_000,  # .NET ticks
        134_168_292_000_000_000,  # Windows file time
        260301090000,
        2026030109,  # an hour, or a second of 2034
        20261301090000,
        float("inf"),
        "0001-01-01T00:00:00Z",
        "1970-01-01 00:00:00",
        "9999-12-31",
    ],
)
def test_what_is_no_plausible_time_is_refused(stored):
    with pytest.raises(ValueError, match=r"time|date"):
        instant(stored)
