"""Everything drawn in three dimensions.

The scene graph has the world's axes and its origin at the eye: positions are subtracted from the eye's in
float64 before Panda3D sees them, so the picture is as steady far from the world's origin as at it.
"""

from orbits.app.scene.camera import Camera
from orbits.app.scene.guides import Marker, Ribbon
from orbits.app.scene.quality import QUALITIES, suited_quality
from orbits.app.scene.scene import Scene
from orbits.app.scene.things import Hero

__all__ = ["QUALITIES", "Camera", "Hero", "Marker", "Ribbon", "Scene", "suited_quality"]
