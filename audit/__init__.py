"""The rules, held against stored status history. See docs/audit.md."""

from .explain import explain
from .ledger import AuditJob
from .run import audit

__all__ = ["AuditJob", "audit", "explain"]
