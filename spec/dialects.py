"""The dialects of SQL that step plans may be written in."""

from typing import Literal

Dialect = Literal["postgres", "sqlite", "mysql", "duckdb", "snowflake", "bigquery"]
