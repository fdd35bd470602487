"""The words that name a kind of object."""

# Objects that we know only by name.
OTHER_KINDS = (
    *("SCHEMA", "TYPE", "DOMAIN", "EXTENSION", "ROLE", "USER MAPPING", "USER", "GROUP", "DATABASE"),
    *("STATISTICS", "AGGREGATE", "COLLATION", "PUBLICATION", "SUBSCRIPTION", "SERVER"),
    *("TABLESPACE", "EVENT TRIGGER", "EVENT", "FOREIGN DATA WRAPPER", "LANGUAGE", "SECRET"),
    *("TEXT SEARCH CONFIGURATION", "TEXT SEARCH DICTIONARY", "STAGE", "FILE FORMAT", "WAREHOUSE"),
    *("TASK", "PIPE", "TAG", "MASKING POLICY", "MODEL"),
)
ROUTINE_KINDS = ("TABLE FUNCTION", "FUNCTION", "PROCEDURE", "ROUTINE", "MACRO")
_SYNONYMS = {"domain": "type", "user": "role", "group": "role"}


def other_kind(phrase: str, dialect: str) -> str:
    if phrase == "DATABASE" and dialect == "mysql":
        return "schema"
    return "function" if phrase in ROUTINE_KINDS else _SYNONYMS.get(phrase.lower(), phrase.lower())
