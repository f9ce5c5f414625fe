"""Would a world hold without its rails? Verdicts, maps of them, and repairs."""
