"""N-body integrators over plain arrays."""
