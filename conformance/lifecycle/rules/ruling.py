"""What a rule says of one command."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Breach:
    due: str
    happened: str


# A breach; or True if the rule had an occasion to fire and did not, which is a witness; or False.
Ruling = Breach | bool
