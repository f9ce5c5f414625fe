"""Things to find and to try, and the log that keeps them. All of it only watches a game."""
