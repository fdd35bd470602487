"""The executor's ports in the real world: databases, threads and files. See docs/run.md."""

from .python_tools import Call
from .runs import run_plan
from .settings import Settings

__all__ = ["Call", "Settings", "run_plan"]
