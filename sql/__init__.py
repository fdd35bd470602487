"""What SQL reads, writes, makes and removes, and whether it can run twice."""
