"""The two tools that the settlement plan calls besides run_sql."""

from psycopg import sql

EXPORT_LINES = 61_400


def load_export(uri, table, call):
    """Stands in for a download: it makes up the lines that `uri` would hold."""
    name = sql.Identifier(*table.split("."))
    with call.connect() as connection:  # one transaction, so the load is all or nothing
        connection.execute(sql.SQL("create table {} (charge_id bigint, ccy text)").format(name))
        with connection.cursor().copy(sql.SQL("copy {} from stdin").format(name)) as copy:
            for charge in range(1, EXPORT_LINES + 1):
                copy.write_row((charge, ("EUR", "GBP", "USD")[charge % 3]))
    return {"lines": EXPORT_LINES}


def update_view(view, column, call):
    template = "create or replace view {} as select id, day, amount, {} from ledger.charges"
    names = sql.Identifier(*view.split(".")), sql.Identifier(column)
    with call.connect() as connection:
        connection.execute(sql.SQL(template).format(*names))
