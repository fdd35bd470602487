"""What a rule says of one command."""

from ...outcome import Breach

__all__ = ["Breach", "Ruling"]

# A breach; or True if the rule had an occasion to fire and did not, which is a witness; or False.
Ruling = Breach | bool
