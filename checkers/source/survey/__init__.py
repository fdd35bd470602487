"""For `plangate init`: finds the machines of a project, and proposes a configuration."""
