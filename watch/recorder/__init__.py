"""Runs inside the watched interpreter, and writes down the statements on the watched tables.

That interpreter may lack plangate and all that it depends on, so this package and what it imports
keep to the standard library of Python 3.9. It decides nothing.
"""

GENERATED = -1  # the slot of the keys that the database gave to inserted rows
