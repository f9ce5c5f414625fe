"""State that ticks: players, ships, cabins and projectiles."""
