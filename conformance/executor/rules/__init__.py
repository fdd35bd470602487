"""The executor rules. Each gives a breach, True for a witness, or False for no occasion.

Where the executor may have been right by luck, they go by the truth and let it pass: some other
episode takes the luck away.
"""

from ....core.registry import require_whole
from ....core.rules import rules_of_contract
from . import jobs, proof, resuming
from .occasions import Ending, on_answer, on_ending, on_start

__all__ = ["Ending", "jobs", "on_answer", "on_ending", "on_start", "proof", "resuming"]

require_whole(rules_of_contract("executor"), on_start, on_answer, on_ending)
