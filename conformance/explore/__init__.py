"""Races, crashes and faults a team's own job system, through a harness."""
