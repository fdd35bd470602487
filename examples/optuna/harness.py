"""Optuna's trials, on a temporary SQLite file: fresh() empties it."""

import tempfile

import optuna
from optuna.trial import TrialState
from sqlalchemy import text

from plangate import Harness, action, effect


def objective(trial):
    effect(f"trial {trial.number}")
    return 1.0


class Trials(Harness):
    terminal = (TrialState.COMPLETE, TrialState.FAIL, TrialState.PRUNED)
    done = TrialState.COMPLETE
    needs = "trial {}"
    once = ("trial {}",)

    def url(self):
        self.folder = tempfile.TemporaryDirectory()
        return f"sqlite:///{self.folder.name}/optuna.db"

    def setup(self):
        self.storage = optuna.storages.RDBStorage(self.url(), heartbeat_interval=60)
        sampler = optuna.samplers.RandomSampler(seed=0)
        self.study = optuna.create_study(storage=self.storage, sampler=sampler)

    def sql(self, statement):
        with self.storage.engine.begin() as connection:
            result = connection.execute(text(statement))
            return result.all() if result.returns_rows else None

    def fresh(self):
        for table in ("trial_values", "trial_heartbeats", "trial_system_attributes", "trials"):
            self.sql(f"DELETE FROM {table}")
        self.load().enqueue_trial({})

    def load(self):
        return optuna.load_study(study_name=None, storage=self.storage, sampler=self.study.sampler)

    def status(self):
        return dict(self.sql("SELECT number, state FROM trials"))

    @action(auto=True)
    def work(self):
        if "WAITING" in self.status().values():  # else Optuna would make up a new trial
            self.load().optimize(objective, n_trials=1)

    @action(auto=True)
    def sweep(self):
        self.sql("UPDATE trial_heartbeats SET heartbeat = '2000-01-01 00:00:00'")  # time passes
        optuna.storages.fail_stale_trials(self.study)
