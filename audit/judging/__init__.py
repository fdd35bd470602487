"""From one history to the rules that it breaks."""
