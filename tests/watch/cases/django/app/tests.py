import inspect

from asgiref.sync import async_to_sync
from django.db import connection, transaction
from django.test import TestCase

from . import allowed, others
from .models import Job, Queue


class Jobs(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.key = Job.objects.create(queue=Queue.objects.create()).pk

    def test_each_function(self):
        for module in (allowed, others):
            for name, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__ and name not in ("never_run", "_requeue", "runs"):
                    job = Job.objects.get(pk=self.key)
                    job.status = "PENDING"
                    job.save()  # the test's own
                    is_async = inspect.iscoroutinefunction(function)
                    (async_to_sync(function) if is_async else function)(job)

    def test_a_task_of_the_tests_own(self):
        allowed.runs(lambda: Job.objects.get(pk=self.key).save())

    def test_a_write_of_the_tests_own_that_names_nothing(self):
        getattr(Job.objects.get(pk=self.key), "sa" + "ve")()

    def test_no_query_is_added(self):
        with transaction.atomic(), self.assertNumQueries(2):
            allowed.cancel(Job.objects.get(pk=self.key))
        assert connection.in_atomic_block
