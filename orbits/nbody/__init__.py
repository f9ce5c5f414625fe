"""N-body integrators over plain arrays."""

from orbits.nbody.integration import SingularEncounter, Trajectory, integrate

__all__ = ["SingularEncounter", "Trajectory", "integrate"]
