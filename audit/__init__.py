"""The ledger audit: the lifecycle's rules, held against stored rows. See docs/audit.md."""

from .explain import explain
from .ledger import Settings
from .own_tables import own_tables
from .run import audit

__all__ = ["Settings", "audit", "explain", "own_tables"]
