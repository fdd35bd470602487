def total(lines):
    """The sum of (quantity, price in cents) pairs, in cents."""
    return sum(quantity * cents for quantity, cents in lines)
