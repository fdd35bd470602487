"""Two narrow patterns that are nearly always bugs: `fallback-done` and `idle-guard`."""
