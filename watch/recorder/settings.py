"""What this process was asked to watch. `start` fills it in."""

from __future__ import annotations

root = ""
log_folder = ""
columns: list[list[str]] = []  # each a table and its column
states: dict[str, str] = {}  # by each word or number that one may be stored as
source: dict[str, str] = {}  # from a file's real path to its path in reports
probes: dict[str, list[int]] = {}  # by path in reports: the lines whose execution is of interest
