"""The game that the app plays: a person's actions, the practice range, the guided list and recordings."""
