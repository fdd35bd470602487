from asgiref.sync import sync_to_async
from django.db import connection, transaction
from django.db.models import F

from .models import Job, Task

LIVE = ["PENDING", "RUNNING"]


def cancel(job):
    live = Job.objects.filter(pk=job.pk, status__in=LIVE)
    live.update(status="CANCELLED", version=F("version") + 1)  # due: WHERE


def stale_save(job):
    job.status = "SUCCESS"
    job.save()  # due: unguarded


async def stale_async_save(job):
    job.status = "SUCCESS"
    await job.asave()  # due: unguarded


async def save_on_a_thread(job):
    job.status = "ERROR"
    await sync_to_async(job.save)()  # due: unguarded


def excludes(job):
    Job.objects.filter(pk=job.pk).exclude(status="CANCELLED").update(status="ERROR")  # due: WHERE


def excludes_the_wrong_state(job):
    Job.objects.filter(pk=job.pk).exclude(status="SUCCESS").update(status="ERROR")  # due: unguarded


def through_a_join(job):
    Job.objects.filter(queue__id__gt=0, queue__job__note="").update(status="ERROR")  # due: unguarded
    Job.objects.filter(queue__job__note="", status="RUNNING").update(status="ERROR")  # due: WHERE


def by_version(job):
    Job.objects.filter(pk=job.pk, version=0).update(status="ERROR")  # due: WHERE on version


def by_an_owner_that_the_cancel_leaves(job):
    Job.objects.filter(pk=job.pk, owner="").update(status="ERROR")  # due: unguarded


@transaction.atomic
def locked(job):
    job = Job.objects.select_for_update().get(pk=job.pk)
    job.status = "ERROR"
    job.save()  # due: read under a lock


def locked_in_an_earlier_transaction(job):
    with transaction.atomic():
        job = Job.objects.select_for_update().get(pk=job.pk)
    with transaction.atomic():
        job.status = "ERROR"
        job.save()  # due: unguarded


def locked_only_in_the_tests_transaction(job):
    job = Job.objects.select_for_update().get(pk=job.pk)
    job.status = "ERROR"
    job.save()  # due: unguarded


@transaction.atomic
def locks_another_row(job):
    Job.objects.select_for_update().filter(pk=job.pk + 1).first()
    job.status = "ERROR"
    job.save()  # due: unguarded


@transaction.atomic
def locks_only_the_queue(job):
    jobs = Job.objects.select_related("queue").filter(queue__isnull=False)
    job = jobs.select_for_update(of=["queue"]).get(pk=job.pk)
    job.status = "ERROR"
    job.save()  # due: unguarded


@transaction.atomic
def inserted(job):
    new = Job.objects.create()
    new.status = "RUNNING"
    new.save()  # due: inserted in this transaction
    job.status = "RUNNING"
    job.save()  # due: unguarded


@transaction.atomic
def inserted_in_bulk(job):
    for new in Job.objects.bulk_create([Job(), Job()]):
        new.status = "RUNNING"
        new.save()  # due: inserted in this transaction
    job.status = "ERROR"
    job.save()  # due: unguarded


def inserted_with_no_transaction(job):
    new = Job.objects.create()
    new.status = "RUNNING"
    new.save(update_fields=["status"])  # due: unguarded


def created_with_its_key(job):
    Job(pk=job.pk + 1000).save()


def saves_other_fields(job):
    job.note = "half way"
    job.save(update_fields=["note"])


def in_bulk(job):
    job.status = "ERROR"
    Job.objects.bulk_update([job], ["status"])  # due: unguarded


def in_json(job):
    tasks, new = Task.objects.all(), {"state": "ERROR", "log": ["CANCELLED"]}
    tasks.filter(status__state="RUNNING").update(status=new)  # due: WHERE
    tasks.filter(status__state__in=LIVE).update(status=new)  # due: WHERE
    tasks.exclude(status__state="CANCELLED").update(status=new)  # due: WHERE
    tasks.exclude(status__state="SUCCESS").update(status=new)  # due: unguarded


def by_hand(job):
    rows = (["ERROR", key] for key in (1, 2))
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE jobs SET status = %s WHERE id = %s", rows)  # due: unguarded


def runs(task):
    task()


def resume(job):
    _requeue(job)


def _requeue(job):
    Job.objects.filter(pk=job.pk).update(status="PENDING")  # due: reopens


def never_run(job):
    Job.objects.filter(pk=job.pk).update(status="SUCCESS")  # due: -; unexecuted-write
    job.status, job.note = "SUCCESS", ""  # due: -; unexecuted-write
