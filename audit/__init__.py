"""The rules, held against stored status history. See docs/audit.md."""

from .explain import explain
from .job import AuditJob
from .run import audit

__all__ = ["AuditJob", "audit", "explain"]
