from django.db import migrations
from django.db.migrations.state import ModelState

from app.models import Job, Queue, Task


def backfill(apps, editor):
    apps.get_model("app", "Job").objects.update(status="SUCCESS")


def created(model):
    state = ModelState.from_model(model)
    return migrations.CreateModel(state.name, list(state.fields.items()), state.options)


class Migration(migrations.Migration):
    operations = (created(Queue), created(Job), created(Task), migrations.RunPython(backfill))
