"""django-tasks-db, on a temporary SQLite file."""

import tempfile

import django
from django.conf import settings
from django.core.management import call_command

from plangate import Harness, action, effect

FOLDER = tempfile.TemporaryDirectory()
settings.configure(
    INSTALLED_APPS=["django_tasks", "django_tasks_db"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER.name}/db"}},
    TASKS={"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}},
)
django.setup()
from django_tasks import task  # noqa: E402
from django_tasks_db.management.commands.db_worker import Worker  # noqa: E402
from django_tasks_db.models import DBTaskResult  # noqa: E402


@task()
def report():
    effect("work")


class Tasks(Harness):
    terminal = ("SUCCESSFUL", "FAILED")
    done = "SUCCESSFUL"
    needs = "work"
    once = ("work",)

    def setup(self):
        call_command("migrate", verbosity=0)

    def fresh(self):
        DBTaskResult.objects.all().delete()
        report.enqueue()

    def status(self):
        return DBTaskResult.objects.get().status

    @action(auto=True)
    def work(self):
        queues = {"queue_names": ["*"], "excluded_queue_names": [], "backend_name": "default"}
        pace = {"interval": 1, "batch": True, "startup_delay": False, "max_tasks": 1}
        Worker(worker_id="w", **queues, **pace).run()
