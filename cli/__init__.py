"""The ways in: commands, the pytest plugin, configuration and rendering."""
