"""What a statement needs without saying so: extensions, new enum values and stages."""

from .catalog import EntryPart
from .cursor import STRINGS, TokenCursor
from .footprint import Action
from .session import SqlSession

# The best-known types, functions and index classes of PostgreSQL's common extensions.
_EXTENSIONS = {
    "citext": "citext",
    "fuzzystrmatch": "levenshtein soundex metaphone dmetaphone",
    "hstore": "hstore",
    "ltree": "ltree",
    "pg_stat_statements": "pg_stat_statements",
    "pg_trgm": "gin_trgm_ops gist_trgm_ops similarity word_similarity",
    "pgcrypto": "crypt digest gen_salt gen_random_bytes hmac pgp_sym_encrypt pgp_sym_decrypt",
    "postgis": "geometry geography st_makepoint st_setsrid st_distance st_dwithin",
    "timescaledb": "create_hypertable time_bucket",
    "unaccent": "unaccent",
    "uuid-ossp": "uuid_generate_v1 uuid_generate_v4 uuid_generate_v5",
    "vector": "vector halfvec hnsw ivfflat",
}
_PROVIDERS = {word: name for name, words in _EXTENSIONS.items() for word in words.upper().split()}
_BEFORE_COLUMNS = {
    *("(", ",", ".", "=", "SELECT", "SET", "WHERE", "AND", "OR", "BY", "AS", "TO"),
    *("ADD", "ALTER", "DROP", "COLUMN", "EXISTS"),
}


def note_mentions(session: SqlSession, code: TokenCursor) -> None:
    if session.step < 0:
        return
    if session.grammar.name == "postgres" and "EXTENSION" not in code.words[:2]:
        for at, word in enumerate(code.words):
            if word in _PROVIDERS and (
                code.words[at + 1 : at + 2] == ["("] or code.words[at - 1] not in _BEFORE_COLUMNS
            ):
                session.mention([_PROVIDERS[word]], "extension")
    if session.grammar.name == "snowflake":
        for word in code.words:
            if word.startswith("@") and word[1:2].isalpha():
                session.mention(word[1:].partition("/")[0].split("."), "stage")
    if session.catalog.labels and code.words[:2] != ["ALTER", "TYPE"]:
        _note_labels(session, code)


def _note_labels(session: SqlSession, code: TokenCursor) -> None:
    """A string is taken for a new enum value beside that type's name, or a column that has it."""
    names = {token.text.lower() for token in code.tokens}
    for token in code.tokens:
        if token.token_type in STRINGS and (name := session.catalog.labels.get(token.text)):
            holders = (name.name, *(c for _, c in session.need(name, optional=True).holders))
            if any(holder.lower() in names for holder in holders):
                session.touch(Action.NAMES, name, EntryPart("value", token.text))
