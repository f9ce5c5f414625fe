"""Throws between sites: the search and launch windows."""
