"""Real saves of a model. Prints the id of each order that went wrong, with what happened to it."""

import django
from django.apps import AppConfig
from django.conf import settings
from django.core.management import call_command
from django.db import connection, models


class Shop(AppConfig):
    name, label, path = "__main__", "shop", "."


settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "__main__.Shop"],
)
django.setup()

from simple_history.models import HistoricalRecords  # noqa: E402


class Order(models.Model):
    status = models.CharField(max_length=20, default="new")
    history = HistoricalRecords()


def order(*statuses):
    made = Order.objects.create()
    for made.status in statuses:
        made.save()
    return made


call_command("migrate", verbosity=0)
with connection.schema_editor() as schema:
    schema.create_model(Order)
    schema.create_model(Order.history.model)
for statuses in [("paid", "shipped"), ("paid", "paid", "shipped", "shipped"), ("cancelled",), ()]:
    order(*statuses)
order().delete()
order("cancelled").delete()

stale = order("paid")
fresh = Order.objects.get(pk=stale.pk)
fresh.status = "shipped"
fresh.save()
stale.save()
print("stale copy saved over shipped", stale.pk, sep="\t")
unpaid = order()
Order.objects.filter(pk=unpaid.pk).update(status="shipped")
print("unpaid order shipped by update()", unpaid.pk, sep="\t")
revived = order("cancelled")
Order.objects.filter(pk=revived.pk).update(status="paid")
Order.objects.filter(pk=revived.pk).update(status="cancelled")
print("two update() calls that cancel out", revived.pk, sep="\t")
