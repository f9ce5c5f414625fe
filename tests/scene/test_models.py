"""Meshes, shaders and sounds, none of which needs OpenGL."""

import os
import shutil
import subprocess
import sys
import typing

import numpy as np
import pytest

from ballistics.kernels.vector import ZERO, Vec, norm, vec
from orbits.app import sound
from orbits.app.scene.entities import bursts
from orbits.app.scene.models import shapes
from orbits.app.scene.models.props import VARIANTS, props_mesh
from orbits.app.scene.models.ship import ramp_mesh, ship_mesh
from orbits.app.scene.rendering.camera import axes_of
from orbits.app.scene.rendering.shading import GLSL, source
from orbits.sim.ship_layout import ship_layout
from orbits.world.frames import UNTURNED, unrotate
from orbits.world.props import Prop
from orbits.world.schema import PropKind
from orbits.world.solids import box_distance
from orbits.world.tables import MATERIALS
from tests.scene.cameras import looking


def volume(mesh):
    return np.linalg.det(mesh.corners).sum() / 6


def test_shapes_are_closed_and_face_outward():
    colour = "#ffffff"
    assert volume(shapes.box((1, 2, 3), colour).moved(5, 6, 7)) == pytest.approx(48)
    assert volume(shapes.box((1, 2, 3), colour).moved(5).paired()) == pytest.approx(96)
    assert volume(shapes.rod((1, 1, 1), (1, 4, 5), 1, colour, sides=4)) == pytest.approx(10)
    assert volume(shapes.hull([(1, 1, 2, 5, 0, 0), (5, 1, 2, 5, 0, 0)], colour)) == pytest.approx(24)
    assert volume(shapes.plate([(0, 0, 1), (2, 0, 1), (0, 3, 1)], 0.5, colour)) == pytest.approx(1.5)
    # Facets cut the corners of what is round.
    assert 0.85 < volume(shapes.rounded_box((0, 0, 1), 1, colour).moved(3)) / (np.pi * (2 + 4 / 3)) < 1


def outside_by(solid, point):
    return (
        box_distance(unrotate(solid.attitude, vec(point) - solid.centre), solid.half_size)[0] - solid.rounding
    )


@pytest.mark.parametrize("kind", typing.get_args(PropKind))
def test_props_are_drawn_round_their_solids(kind):
    prop = Prop(kind, ZERO, UNTURNED, 1.0, None)
    points = props_mesh([prop] * VARIANTS).corners.reshape(-1, 3)
    assert max(min(outside_by(solid, point) for solid in prop.solids()) for point in points) < 1.0
    top = max(solid.centre.z + solid.half_size.z + solid.rounding for solid in prop.solids())
    assert points[:, 2].max() == pytest.approx(top, abs=0.4)


def test_the_ship_is_drawn_wherever_it_is_solid():
    """From any side, a ray toward a solid's middle meets something drawn no more than 35 cm inside it."""
    down = ship_layout().ramp_down
    ramp = ramp_mesh().turned(down.attitude).moved(*down.hinge)
    first, second, third = (ship_mesh(glass=False) + ship_mesh(glass=True) + ramp).corners.transpose(1, 0, 2)
    for solid in ship_layout().solids:
        for axis, reach in zip(axes_of(solid.attitude), np.add(solid.half_size, solid.rounding)):
            systems = np.stack([second - first, third - first, -axis + 0 * first], axis=2)
            facing = np.abs(np.linalg.det(systems)) > 1e-9
            u, v, along = np.linalg.solve(
                systems[facing], np.subtract(solid.centre, first[facing])[..., None]
            )[..., 0].T
            met = along[(u > -1e-9) & (v > -1e-9) & (u + v < 1 + 1e-9)]
            assert met.max(initial=-9) > reach - 0.35 and met.min(initial=9) < 0.35 - reach, solid


def test_projection():
    camera = looking((1e9, 2, 3), (1, 0, 0), (0, 0, 1), 90)
    assert camera.project(camera.position + Vec(1e4, -7e3, -4e3)) == pytest.approx((0.7, -0.4))
    assert camera.project(camera.position - camera.forward) is None
    assert norm(looking(ZERO, (0, 0, 2), (0, 0, 1)).forward - vec((0, 0, 1))) < 1e-12


@pytest.mark.parametrize("name", sorted(path.stem for path in GLSL.glob("*.glsl")))
def test_shaders_are_strictly_glsl_150(name, tmp_path):
    if not (validator := shutil.which("glslangValidator")):
        pytest.skip("needs glslangValidator, from Debian's glslang-tools")
    (tmp_path / "a.vert").write_text(source(name, "VERTEX"))
    (tmp_path / "a.frag").write_text(source(name, "FRAGMENT"))
    run = subprocess.run([validator, "-l", "a.vert", "a.frag"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_every_material_has_debris_and_a_sound_of_its_own():
    assert set(bursts.DEBRIS) == set(MATERIALS) <= set(sound.TIMBRES)
    pitch = {}
    for name, timbre in sound.TIMBRES.items():
        samples = sound.synthesise(timbre)
        assert len(samples) < 1.2 * sound.SAMPLE_RATE
        assert samples[0] == samples[-1] == 0 < 0.5 < np.abs(samples).max() <= 1
        pitch[name] = np.abs(np.fft.rfft(samples)).argmax() * sound.SAMPLE_RATE / len(samples)
    assert pitch["grass"] < pitch["wood"] < pitch["metal"] < pitch["ice"]
    assert sound.loudness(5, 0) < sound.loudness(40, 0) > sound.loudness(40, 100) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux can the display be taken away")
def test_without_a_display_or_a_sound_device():
    script = """
from orbits.app.display import open_display
from orbits.app.sound import Sounds
from orbits.errors import InputError
try:
    open_display((64, 64))
except InputError as error:
    print(error)
Sounds().play("wood", 20, 3)
"""
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    run = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True, text=True, check=True)
    assert "no display" in run.stdout
    assert "render, check" in run.stdout
    assert run.stderr == ""
