"""Flying by hand: what the instruments read from the predicted path, planned burns, and cues."""
