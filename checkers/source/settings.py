"""The former names, until audit and graph have switched to job.py."""

from .job import LintJob as Settings
from .job import open_project

__all__ = ["Settings", "open_project"]
