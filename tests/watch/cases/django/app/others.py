from django.db import transaction

from .models import Job


def annotates_a_done_job(job):
    job.status = "".join(["SUCC", "ESS"])
    Job.objects.filter(status="PENDING").update(status=job.status)  # due: WHERE; sole-writer
    job.refresh_from_db()
    job.note = "seen"
    job.save()  # due: unguarded


@transaction.atomic
def saves_what_a_writer_set(job):
    job = Job.objects.select_for_update().get(pk=job.pk)
    job.succeed()
    job.save()  # due: read under a lock
