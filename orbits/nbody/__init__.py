"""N-body integrators over plain arrays."""

from orbits.nbody.conservation import angular_momentum, energy
from orbits.nbody.integration import SingularEncounter, Trajectory, integrate
from orbits.nbody.watched_run import megno

__all__ = ["SingularEncounter", "Trajectory", "angular_momentum", "energy", "integrate", "megno"]
