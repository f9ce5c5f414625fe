"""What playing means, apart from any window: keys, pacing, cameras, the map and what the HUD says."""
