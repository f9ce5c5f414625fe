"""Exact aiming under gravity in any direction."""
