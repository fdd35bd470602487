"""From a database or a folder of exports to one history for each plan and project."""
