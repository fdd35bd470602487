from django.db import models


class Queue(models.Model):
    pass


class Task(models.Model):
    status = models.JSONField(default=dict)

    class Meta:
        db_table = "tasks"


class Job(models.Model):
    status = models.CharField(max_length=20, default="PENDING")
    note = models.TextField(default="")
    owner = models.TextField(default="")
    version = models.IntegerField(default=0)
    queue = models.ForeignKey(Queue, null=True, on_delete=models.CASCADE)

    class Meta:
        db_table = "jobs"

    def save(self, *args, **keywords):
        super().save(*args, **keywords)

    def succeed(self):
        self.status = "SUCCESS"
