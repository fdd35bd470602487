"""Whether a ledger's reports count their rounds from 0 or from 1."""

from itertools import islice

from .judging.rounds import begins_round
from .model.history import History
from .model.stages import StageMap
from .reading.histories import LifecycleReader
from .reading.layout import Layout
from .reading.scan import relations, scan
from .reading.source import Source

_SAMPLED_REPORTS = 200
_SAMPLED_ROWS = 1_000  # of one plan


def first_round(source: Source, layout: Layout, reader: LifecycleReader, stages: StageMap) -> int:
    """`reader` leaves rounds as stored. Plans vote, so that a stray 0 shifts no other's rounds."""
    reports = layout.reports
    if reports is None or "round" not in reports.columns:
        return 1
    label, plan = (source.key(reports.columns[name]) for name in ("round", "plan_id"))
    rows = f"select {plan} from {reports.sql} where {plan} <> '' and {label}"
    if not list(source.query(f"{rows} in ('0', '0.0') limit 1")):
        return 1
    sample = {key for (key,) in source.query(f"{rows} <> '' order by 1 limit {_SAMPLED_REPORTS}")}
    from_one = from_zero = 0
    for key, group in scan(source, relations(layout), sorted(sample)):
        for history in reader.read(str(key), islice(group, _SAMPLED_ROWS)):
            labels, rounds = {each.round for each in history.reports}, _rounds(history, stages)
            from_zero += 0 in labels
            from_one += rounds > 0 and rounds in labels  # one too many, counting from 0
    return 1 if from_one >= max(from_zero, 1) else 0


def _rounds(history: History, stages: StageMap) -> int:
    moves = (hop.move for hop in history.hops)
    return sum(begins_round(stages.stage(move.source), stages.stage(move.target)) for move in moves)
