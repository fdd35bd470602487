"""A status machine, and the rules on its table and on its histories."""
