"""The harness of examples/optuna, on a PostgreSQL of its own."""

import harness
from private_postgres import start_postgres


class Trials(harness.Trials):
    def url(self):
        return f"postgresql+psycopg2://postgres@/postgres?host={start_postgres()}"
