"""How each dialect spells and folds names."""

import re
from functools import cache
from typing import get_args

import sqlglot
from sqlglot import exp

from ..spec.dialects import Dialect
from ..spec.errors import CannotCheck, did_you_mean

_DEFAULT_SCHEMAS = {"postgres": "public", "sqlite": "main", "duckdb": "main", "snowflake": "PUBLIC"}
_SYSTEM_SCHEMAS = {"pg_catalog", "information_schema", "performance_schema", "account_usage"}
_SYSTEM_TABLES = {
    "postgres": r"pg_",
    "sqlite": r"sqlite_|pragma_|dbstat$",
    "duckdb": r"duckdb_|pragma_|pg_|sqlite_",
    "mysql": r"dual$",
    "snowflake": r"dual$",
    "bigquery": r"information_schema\.|__tables__$",
}
_EVERYWHERE = "default user current_user current_role current_schema current_catalog localtime "
_BUILT_IN_COLUMNS = {
    "postgres": "ctid xmin xmax cmin cmax tableoid",
    "sqlite": "rowid oid _rowid_",
    "duckdb": "rowid merge_action",
    "mysql": "_rowid utc_timestamp utc_date utc_time",
    "snowflake": "level nextval metadata$action metadata$isupdate metadata$row_id",
    "bigquery": "_partitiontime _partitiondate _table_suffix _file_name",
}
_POSTGRES_NAME_BYTES = 63


class Grammar:
    def __init__(self, name: str) -> None:
        self.name, self.sqlglot = name, sqlglot.Dialect.get_or_raise(name)
        # By default all that follows VACUUM, CALL and the like becomes one string.
        self.tokenizer = type("Tokenizer", (self.sqlglot.tokenizer_class,), {"COMMANDS": set()})
        self.default_schema = _DEFAULT_SCHEMAS.get(name, "")
        self.built_in_columns = frozenset((_EVERYWHERE + _BUILT_IN_COLUMNS[name]).split())
        # Elsewhere the connection chooses the schema of a bare name, and we cannot see it.
        self.knows_its_schema = name in ("postgres", "sqlite", "duckdb")
        self.views_follow_renames = name in ("postgres", "sqlite")
        self.enforces_keys = name not in ("snowflake", "bigquery")
        self.allows_trailing_commas = name in ("duckdb", "snowflake", "bigquery")

    def table(self, text: str, quoted: bool = False) -> str:
        """Fold the name of a table or schema."""
        return text if self.name in ("mysql", "bigquery") else self.column(text, quoted)

    def column(self, text: str, quoted: bool = False) -> str:
        """Fold the name of a column or alias."""
        if self.name == "postgres":
            raw = text.encode(errors="replace")  # it folds ASCII alone, and counts bytes
            return (raw if quoted else raw.lower())[:_POSTGRES_NAME_BYTES].decode(errors="ignore")
        if self.name == "snowflake":
            return text if quoted else text.upper()
        return text.lower()

    def fold(self, identifier: exp.Expr) -> str:
        """As `column`, for a name that sqlglot has parsed."""
        return self.column(identifier.name, bool(identifier.args.get("quoted")))

    def parts(self, table: exp.Table) -> list[str]:
        """As `table`, for a dotted name that sqlglot has parsed."""
        return [self.table(part.name, bool(part.args.get("quoted"))) for part in table.parts]

    def is_system(self, schema: str, table: str) -> bool:
        return (
            schema.lower() in _SYSTEM_SCHEMAS
            or (self.name == "mysql" and schema in ("mysql", "sys"))
            or bool(re.match(_SYSTEM_TABLES[self.name], table.lower()))
        )


@cache
def grammar(dialect: str) -> Grammar:
    if dialect not in get_args(Dialect):
        raise CannotCheck(f"unknown dialect {dialect!r}{did_you_mean(dialect, get_args(Dialect))}")
    return Grammar(dialect)
