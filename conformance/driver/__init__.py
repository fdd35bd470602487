"""Drives an engine through any contract: the loop, links, reducer and traces."""
