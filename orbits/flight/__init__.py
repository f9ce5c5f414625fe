"""One projectile's path through a world, to its hit."""
