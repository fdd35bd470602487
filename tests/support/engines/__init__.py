"""Engines that test the conformance suite: a correct one, its lawful variants, and seeded faults.

They follow the lifecycle contract alone and import nothing of plangate, so that a mistake in the
suite's model is not repeated here.
"""
