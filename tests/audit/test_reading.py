"""The same rows give the same result however they are stored, and bad ones are named."""

import csv
import sqlite3
from contextlib import closing
from datetime import timedelta, timezone
from itertools import cycle
from random import Random

import pytest
from ledgers import COLUMNS, DELIVERED, HOPS, PLANS, REPORTS, TAIL, Tables, audited, blamed

from plangate.audit.reading.times import instant
from plangate.audit.reading.values import whole
from plangate.spec.errors import CannotCheck

FOUND = [("missing-verdict", "late"), ("partial-pass", "partial")]
CRITERIA = ('naïve, "quoted"; €', "two\nlines")


def sample():
    tables = Tables().tell("good", DELIVERED, criteria=CRITERIA)
    tables.tell("again", f"PENDING_REVIEW {TAIL} unmet {TAIL} met COMPLETED")
    tables.tell("late", f"PENDING_REVIEW {TAIL} COMPLETED met")
    tables.tell("partial", f"PENDING_REVIEW {TAIL} partial COMPLETED")
    return tables.tell("x", "PLANNING ACTIVE", kind="project")


def result(source, **options):
    report = audited(source, **options)
    told = [(each.rule, each.message, each.story) for each in report.findings]
    return told, report.summary, report.rules


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    source = sample().without("seq").sqlite(tmp_path_factory.mktemp("clean"))
    assert blamed(audited(source)) == FOUND
    return result(source)


def elsewhere(time):
    return time.astimezone(timezone(timedelta(minutes=(time.second % 5 - 2) * 330)))


TIMES = {
    "offsets": lambda time: elsewhere(time).isoformat(),
    "compact offsets": lambda time: f"{elsewhere(time):%Y-%m-%d %H:%M:%S %z}",
    "zulu": lambda time: f"{time:%Y-%m-%dt%H:%M:%S}.000000000z",
    "naive": lambda time: f" {time:%Y-%m-%d %H:%M:%S} ",
    "named": lambda time: f"{time:%Y/%m/%d %I:%M:%S %p} UTC",
    "dotted": lambda time: f"{time:%d.%m.%Y %H:%M:%S}",
    "seconds": lambda time: int(time.timestamp()),
    "fractions": lambda time: time.timestamp(),
    "mixed": lambda time: [time.isoformat(), *(int(time.timestamp()) * 1000**n for n in range(4))][
        time.second % 5
    ],
}


@pytest.mark.parametrize(("spelling", "form"), [*zip(TIMES, cycle(["sqlite", "csv", "jsonl"]))])
def test_any_spelling_of_time_and_order_of_rows(form, spelling, clean, tmp_path):
    tables = sample().retimed(TIMES[spelling]).without("seq")
    for rows in tables.rows.values():
        Random(spelling).shuffle(rows)
    assert result(getattr(tables, form)(tmp_path)) == clean


def test_one_microsecond_is_one_instant_in_every_spelling():
    spellings = ["2026-01-01T01:00:00.123+01:00", 1767225600.123, "1767225600,123", 1767225600123]
    assert len({*map(instant, spellings), instant("1767225600123000999")}) == 1
    assert instant("1701011200123") == 1701011200.123  # and not a day of the year 1701


def test_whole_numbers_as_a_spreadsheet_shows_them():
    assert set(map(whole, ["1004", "1004.0", "1,004", "1\xa0004", "1.004E+03"])) == {1004}
    for unclear in ("1,000", "1.0E+03"):
        with pytest.raises(ValueError, match=r"whole number|rounded"):
            whole(unclear)


def test_either_letter_case(clean, tmp_path):
    tables = sample().without("seq")
    for row in (*tables[HOPS], *tables[PLANS]):
        for column in row.keys() & {"status", "from_status", "to_status", "entity_kind"}:
            row[column] = row[column] and row[column].swapcase()
    tables[PLANS][0]["status"] = " Completed "
    tables[HOPS][1]["from_status"] = "Pending Review"
    tables[HOPS][4]["requested_by"] = "EVALUATE"
    for entry in (entry for report in tables[REPORTS] for entry in report["verdicts"]):
        entry["outcome"] = entry["outcome"].upper()
    assert result(tables.sqlite(tmp_path)) == clean


@pytest.mark.parametrize(
    "dialect",
    [
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"delimiter": ";", "quoting": csv.QUOTE_ALL},
        {"delimiter": "\t", "lineterminator": "\r"},
        {"header": lambda name: f" {name.replace('_', ' ').title()}"},
    ],
)
def test_csv_as_a_spreadsheet_saves_it(dialect, clean, tmp_path):
    assert result(sample().without("seq").csv(tmp_path, **dialect)) == clean


def test_titles_empty_rows_spare_columns_and_nulls(clean, tmp_path):
    folder = sample().without("seq").csv(tmp_path, delimiter=";", lineterminator=";;\n")
    path = folder / f"{HOPS}.csv"
    text = path.read_text().replace(";;PENDING", ";NULL;PENDING")
    path.unlink()
    (folder / "Lifecycle Transitions.CSV").write_text(f"sep=;\nHops, March\n\n{text};;;\n\n")
    assert result(folder) == clean


def test_another_encoding_is_named_and_can_be_set(clean, tmp_path):
    folder = sample().without("seq").csv(tmp_path, encoding="utf-16")
    with pytest.raises(CannotCheck, match="save the file as UTF-8"):
        audited(folder)
    assert result(folder, encoding="UTF-16") == clean
    tables = sample()
    tables[HOPS][1]["requested_by"] = "rené"
    first, *rest = audited(tables.csv(tmp_path, encoding="cp1252")).findings
    assert (first.line, "UTF-8" in first.message, len(rest)) == (3, True, 2)


def test_a_date_that_may_be_either_way_round_is_not_guessed(clean, tmp_path):
    folder = sample().retimed(lambda t: f"3/1/2026 9:00:{t:%S}").without("seq").csv(tmp_path)
    assert "may be day or month first; set `time-format`" in audited(folder).findings[0].message
    assert result(folder, time_format="%m/%d/%Y %H:%M:%S") == clean


@pytest.mark.parametrize(
    ("table", "change", "problem"),
    [
        (HOPS, {"occurred_at": "yesterday"}, "occurred_at 'yesterday' is not a time"),
        (HOPS, {"occurred_at": "2026-02-30 10:00"}, "is not a time"),
        (HOPS, {"occurred_at": None}, "occurred_at is empty"),
        (HOPS, {"occurred_at": "1.77236E+09"}, "rounded by a spreadsheet"),
        (HOPS, {"seq": "1.5"}, "seq '1.5' is not a whole number"),
        (HOPS, {"to_status": None}, "to_status is empty"),
        (HOPS, {"entity_kind": "plna"}, "entity_kind 'plna'"),
        (PLANS, {"status": ""}, "status is empty"),
        (PLANS, {"objective_criteria": "a; b"}, "is not a JSON list"),
        (PLANS, {"objective_criteria": [1]}, "is not a list of texts"),
        (REPORTS, {"verdicts": "[" * 100_000}, "is not a JSON list"),
        (REPORTS, {"verdicts": ["met"]}, "is not a list of objects"),
        (REPORTS, {"verdicts": None}, "verdicts is empty"),
        (REPORTS, {"attempt": "one"}, "attempt 'one'"),
        (REPORTS, {"round": "x"}, "round 'x'"),
        (REPORTS, {"created_at": 1e300}, "time"),
    ],
)
def test_a_malformed_row_is_one_finding_with_its_place(table, change, problem, tmp_path):
    form = {HOPS: "csv", PLANS: "sqlite", REPORTS: "jsonl"}[table]
    tables = sample()
    tables[table][0].update(change)
    report = audited(getattr(tables, form)(tmp_path))
    assert blamed(report) == [("malformed-row", "good"), *FOUND]
    finding = report.findings[0]
    assert problem in finding.message
    if form == "sqlite":
        assert finding.message.startswith(f"{table}, rowid 1, id good")
    else:
        assert finding.path.endswith(f"{table}.{form}")
        assert finding.line == {"csv": 2, "jsonl": 1}[form]


@pytest.mark.parametrize(
    ("form", "line", "problem"),
    [
        ("csv", 'plan,"open', "quotes do not pair up"),
        ("csv", "a,b,c,d,e,f,g,h,i", "it has 9 cells"),
        ("csv", "plan,,,EXECUTING", "entity_id is empty"),
        ("csv", "junk", "entity_id is empty"),
        ("jsonl", '{"entity_kind": "pl', "it is not JSON"),
        ("jsonl", "[1]", "not a JSON object"),
        ("jsonl", "{}", "entity_id is empty"),
        ("jsonl", "[" * 100_000, "too deeply nested"),
    ],
    ids=range(8),
)
def test_a_line_that_is_no_row_costs_only_itself(form, line, problem, tmp_path):
    folder = getattr(sample(), form)(tmp_path)
    lines = (path := folder / f"{HOPS}.{form}").read_text().splitlines()
    path.write_text("\n".join([*lines[:3], line, *lines[3:]]))
    report = audited(folder)
    assert blamed(report) == [("malformed-row", None), *FOUND]
    assert (report.findings[0].line, problem in report.findings[0].message) == (4, True)


def test_two_rows_for_one_plan_and_rows_of_other_kinds(tmp_path):
    tables = sample().tell("good", "CREATED COMPLETED", kind="task")
    tables["projects"].pop()
    assert "2 task rows passed over" in audited(tables.sqlite(tmp_path)).summary
    tables[PLANS].append(tables[PLANS][0] | {"status": "FAILED"})
    assert blamed(audited(tables.sqlite(tmp_path))) == [("malformed-row", "good"), *FOUND]


@pytest.mark.parametrize("form", ["sqlite", "csv", "jsonl"])
def test_every_missing_table_and_column_is_named(form, tmp_path):
    source = getattr(sample().without(REPORTS, "requested_by", "objective_criteria"), form)(
        tmp_path
    )
    with pytest.raises(CannotCheck) as refusal:
        audited(source)
    for name in (REPORTS, f"{HOPS} has no column requested_by", "plans has no column objective"):
        assert name in str(refusal.value)


@pytest.mark.parametrize("form", ["sqlite", "csv", "jsonl"])
def test_an_empty_ledger_is_no_pass_but_there_need_be_no_reports(form, tmp_path):
    with pytest.raises(CannotCheck, match="the ledger is empty"):
        audited(getattr(Tables(), form)(tmp_path))
    assert audited(getattr(Tables().tell("p", "PENDING_REVIEW"), form)(tmp_path)).exit_code == 0


def test_reports_may_be_timed_by_evaluated_at_and_tables_may_be_views(clean, tmp_path):
    with closing(sqlite3.connect(path := sample().without("seq").sqlite(tmp_path))) as db:
        db.executescript(
            f"alter table {REPORTS} rename created_at to Evaluated_At;"
            "alter table plans rename to stored; create view PLANS as select * from stored"
        )
    assert result(path) == clean


def test_a_report_with_both_times_is_read_by_the_one_it_has(clean, tmp_path, postgres_url):
    import psycopg

    tables = sample().without("seq")
    tables.postgres(postgres_url)
    path = tables.sqlite(tmp_path)
    for db in (sqlite3.connect(path), psycopg.connect(postgres_url)):
        with closing(db):
            db.execute(f"alter table {REPORTS} add evaluated_at text")
            db.execute(
                f"update {REPORTS} set evaluated_at = created_at, created_at = null"
                " where attempt = 1"
            )
            db.commit()
    assert result(path) == result(postgres_url) == clean


def test_a_table_in_two_files_is_refused(tmp_path):
    ((folder := sample().csv(tmp_path)) / "plans.jsonl").touch()
    with pytest.raises(CannotCheck, match="both the table plans"):
        audited(folder)


def test_postgres_gives_the_same_whatever_its_types_and_settings(clean, postgres_url):
    import psycopg

    sample().without("seq").postgres(postgres_url, occurred_at="timestamp", verdicts="text")
    with psycopg.connect(postgres_url) as db:
        db.execute(f"alter database {db.info.dbname} set datestyle = 'SQL, DMY'")
        db.execute(f"alter database {db.info.dbname} set timezone = 'Asia/Kolkata'")
        db.execute("create type kind as enum ('plan', 'project')")
        db.execute(f"alter table {HOPS} alter entity_kind type kind using entity_kind::kind")
    assert result(postgres_url) == clean
    listed = "array(select jsonb_array_elements_text(objective_criteria)) as objective_criteria"
    tables = {"plans": f"select id, status, {listed} from plans where id like '%';"}
    assert result(postgres_url, tables=tables | {"transitions": f"public.{HOPS}"}) == clean
    with pytest.raises(CannotCheck, match="there is no table plan; did you mean 'plans'"):
        audited(postgres_url, tables={"plans": "plan"})
    with pytest.raises(CannotCheck, match="there is no plan"):
        audited(postgres_url, explain="\\' or true --")


def test_postgres_is_read_in_one_snapshot(clean, postgres_url, monkeypatch):
    import psycopg

    from plangate.audit import ledger

    def write_and_scan(*arguments, scan=ledger.scan):
        with psycopg.connect(postgres_url) as db:
            db.execute("update plans set status = 'FAILED'")
        return scan(*arguments)

    monkeypatch.setattr(ledger, "scan", write_and_scan)
    assert result(sample().without("seq", *list(COLUMNS)[4:]).postgres(postgres_url)) == clean
