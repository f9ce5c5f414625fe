"""What ends up in the pixels."""

import gc
import os
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest
from panda3d.core import FrameBufferProperties, GraphicsOutput, Texture

from ballistics.kernels.vector import ZERO, Vec, unit, vec
from orbits.app.scene import QUALITIES, LocalPlayer, Scene
from orbits.app.scene.planets import ground
from orbits.app.scene.rendering.canvas import make_buffer, remove_buffer
from orbits.app.view.frame_view import FrameView
from orbits.errors import InputError
from orbits.sim.simulation import Simulation
from orbits.world.frames import local_point, rotate
from orbits.world.site import Site
from orbits.world.solids import Solid
from orbits.world.world import load_world, parse_world
from tests.scene.cameras import looking

AU = 1.496e11
NOON, MIDNIGHT = Site("Home", 0, 180), Site("Home", 0, 0)


def small_world(*others, shift=0.0, **home):
    """Home has its star toward −X."""
    star = {"name": "Sun", "star": True, "radius": 300, "mass": 0, "position": [shift - 9000, 0, 0]}
    planet = {"name": "Home", "radius": 40, "surface_gravity": 5, "position": [shift, 0, 0], **home}
    return parse_world({"body": [star, planet, *others]})


def differing(first, second, by=12):
    return np.abs(first - second).max(axis=2) > by


def drawn_heights(studio, site, t):
    """How far above the ground that is collided with each drawn point underfoot is, from the depth buffer."""
    camera, depths, world = studio.standing(site, t, pitch_deg=-90), Texture(), studio.scene.world
    buffer = studio.scene.canvas.buffer
    buffer.add_render_texture(depths, GraphicsOutput.RTM_copy_ram, GraphicsOutput.RTP_depth)
    studio.picture(camera, t)
    kind = np.float32 if depths.component_type == Texture.T_float else np.uint32
    stored = np.frombuffer(depths.get_ram_image(), kind).reshape(200, 320) / (
        1 if kind is np.float32 else 2**32
    )
    heights = []
    for row in range(5, 200, 27):
        for column in range(5, 320, 31):
            ray = rotate(camera.attitude, unit(Vec((column - 159.5) / 100, camera.zoom, (row - 99.5) / 100)))
            point = camera.position + ray * float(camera.near * 2 ** (60 * float(stored[row, column])))
            local = np.array(local_point(world.frame(site.body, t), point))
            radius = np.linalg.norm(local)
            heights.append(radius - world.ground(site.body, local[None] / radius)["radius"][0])
    return np.array(heights)


@pytest.mark.parametrize(
    ("radius", "terrain"),
    [(8, {}), (90, {}), (6.4e6, {}), (60, {"hills": 9, "craters": 12}), (3e6, {"hills": 2e4, "detail": 24})],
)
def test_the_ground_drawn_is_the_ground_collided_with(studio, monkeypatch, radius, terrain):
    monkeypatch.setitem(QUALITIES, "medium", replace(QUALITIES["medium"], cover_reach=1e-3))
    body = {"name": "Home", "radius": radius, "surface_gravity": 5, "day": 500, "axial_tilt": 20}
    one = studio(parse_world({"body": [{**body, "terrain": terrain, "position": [AU, 0, 0]}]}))
    for site in (Site("Home", 90, 0), Site("Home", 0, 31.7), Site("Home", -41, 200)):
        assert np.abs(drawn_heights(one, site, t=77.0)).max() < 0.05


def test_the_view_is_as_steady_far_from_the_origin_as_at_it(studio):
    looks = {
        "terrain": {"hills": 6, "material": "grass"},
        "air": {},
        "props": [{"kind": "pine", "count": 60}],
    }
    pictures = []
    for shift in (0.0, 1e7):
        one = studio(small_world(shift=shift, **looks))
        sim = Simulation(one.scene.world)
        sim.add_player(Site("Home", 6, 140))
        sim.park_ship(Site("Home", 20, 145))
        one.scene.draw(one.standing(Site("Home", 0, 140), pitch_deg=-10), FrameView(sim))
        pictures.append(one.picture())
        one.scene.close()
    assert pictures[0].std() > 20
    assert differing(*pictures, by=2).mean() < 1e-3


def test_leaving_out_what_is_under_the_horizon_changes_nothing(studio, monkeypatch):
    world = small_world(terrain={"hills": 8, "sea": 0.3}, props=[{"kind": "pine", "count": 40, "size": 3}])
    pictures = []
    for _ in range(2):
        one = studio(world)
        one.scene.quality = "low"
        pictures.append([one.picture(one.standing(NOON, 0, -20, height)) for height in (1.7, 12, 60)])
        one.scene.close()
        monkeypatch.setattr(ground._Pieces, "cull", lambda *_: None)
    assert np.array_equal(*pictures)


def test_day_night_torch_and_eclipse(studio):
    def brightness(one, site):
        return one.picture(one.standing(site, pitch_deg=-60))[80:120, 140:180].mean()

    one = studio(small_world(look={"colours": ["#909090"]}))
    day, night = brightness(one, NOON), brightness(one, MIDNIGHT)
    assert 25 < night < day / 2
    one.scene.torch = True
    assert brightness(one, MIDNIGHT) > 2 * night
    one.scene.torch = False
    moon = {"name": "Moon", "radius": 30, "mass": 0}
    for position, eclipsed in (([-400, 0, 0], True), ([-400, 90, 0], False), ([-12000, 0, 0], False)):
        one.scene.world = small_world({**moon, "position": position}, look={"colours": ["#909090"]})
        assert brightness(one, NOON) < day / 2 if eclipsed else brightness(one, NOON) == day


def test_the_sky_is_blue_by_day_red_at_sunset_and_dark_at_night(studio):
    one = studio(small_world(air={}))
    red, _, blue = np.median(one.picture(one.standing(NOON, pitch_deg=40)), axis=(0, 1))
    assert blue > 200 > 1.5 * red
    # From the south pole, north is toward the star, which is level.
    red, _, blue = np.median(one.picture(one.standing(Site("Home", -90, 180)))[60:120], axis=(0, 1))
    assert red > 200 > blue
    assert np.median(one.picture(one.standing(MIDNIGHT, pitch_deg=40))) < 40


def test_an_unseen_hero_still_casts_a_shadow(studio):
    one = studio(small_world())
    sim, camera = Simulation(one.scene.world), one.standing(Site("Home", 40, 180), pitch_deg=-35)
    empty = one.picture(camera)
    player = sim.add_player(Site("Home", 43, 180))
    one.scene.draw(camera, FrameView(sim), LocalPlayer(player, first_person=True))
    change = one.picture() - empty
    assert change.max() <= 1
    assert (change.mean(axis=2) < -20).sum() > 150
    one.scene.draw(camera, FrameView(sim), LocalPlayer(player))
    assert (one.picture() - empty).max() > 50


@pytest.mark.parametrize("kind", ["arrow", "ball", "ship"])
def test_things_are_drawn_between_ticks(studio, kind):
    one = studio(small_world(surface_gravity=0))
    sim, size = Simulation(one.scene.world), 12 if kind == "ship" else 1
    start, velocity = np.array([0, 0, 500.0]), np.array([0, 120.0 * size, 0])
    sim.add_ship(start, velocity) if kind == "ship" else sim.launch(start, velocity, kind=kind)
    sim.step()
    camera = looking(start + np.array([-3, 1, 0]) * size, (1, 0, 0), (0, 0, 1))
    empty = one.picture(camera)
    for fraction in (0.25, 0.75):
        one.scene.draw(camera, FrameView(sim, fraction))
        columns = np.nonzero(differing(one.picture(), empty))[1]
        # An arrow trails behind its point.
        behind = 20 if kind == "arrow" else 0
        wanted = one.pixel_of(camera, start + velocity * fraction / 60)[1] + behind
        assert (columns.min() + columns.max()) / 2 == pytest.approx(wanted, abs=7)


def test_flames_come_out_opposite_the_thrust(studio):
    one = studio(small_world(surface_gravity=0))
    sim = Simulation(one.scene.world)
    ship, camera = sim.add_ship((0, 0, 500), ZERO), looking((-16, 0, 500), (1, 0, 0), (0, 0, 1))
    one.scene.draw(camera, FrameView(sim))
    idle = one.picture()
    for thrust, flame in (((0, 1, 0), (-2.85, -6, 499.7)), ((0, 0, 1), (-1.5, 2.6, 497))):
        ship.controls.thrust = thrust
        sim.step()
        one.scene.draw(camera, FrameView(sim))
        spot = one.pixel_of(camera, flame)
        assert idle[spot][0] < 80 < 200 < one.picture()[spot][0]


def test_a_hit_throws_up_chips_for_a_moment(studio):
    one = studio(small_world())
    sim, camera = Simulation(one.scene.world), one.standing(Site("Home", -4, 180), pitch_deg=-25)
    sim.launch((-41, 0, 0), (40, 0, 0))
    covered = []
    for ticks in (18, 60):
        sim.step(ticks)
        empty = one.picture(camera, sim.time)
        one.scene.draw(camera, FrameView(sim))
        covered.append(differing(one.picture(), empty).sum())
    assert covered[0] > covered[1] + 60


@pytest.mark.parametrize("distance", [2.0, 1e4, 1e12])
def test_a_ribbon_keeps_its_width_at_any_distance(studio, distance):
    one = studio(small_world())
    camera = looking((0, 0, 1e7), (0, 0, 1), (0, 1, 0))
    one.scene.ribbon("#ff0000", width=4).show(np.array([[-1, 0, 1], [1, 0, 1]]) * distance + camera.position)
    red = ~differing(one.picture(camera), (255, 0, 0))
    assert set(red[:, 100:220].sum(axis=0)) == {4}


def test_a_ribbon_is_hidden_by_planets_unless_on_top_and_follows_its_frame(studio):
    one = studio(small_world(look={"colours": ["#004000"]}))
    camera, line = (
        looking((0, -150, 0), (0, 1, 0), (0, 0, 1)),
        np.array([[-200.0, 90, 0], [200, 90, 0]]),
    )
    for on_top in (False, True):
        ribbon = one.scene.ribbon("#ff0000", width=4, on_top=on_top)
        ribbon.show(line)
        assert list(one.picture(camera)[100, [60, 160], 0] > 200) == [True, on_top]
        ribbon.move(vec((0, 0, 100)))
        assert one.picture(camera)[one.pixel_of(camera, (0, 90, 100))][0] > 200
        ribbon.hide()
    assert one.picture(camera)[one.pixel_of(camera, (0, 90, 100))][0] < 200


def test_a_dashed_ribbon_that_passes_behind_the_eye(studio):
    one = studio(small_world())
    camera = looking((0, 0, 900), (0, 1, 0), (0, 0, 1))
    one.scene.ribbon("#ff0000", width=4, dashed=True).show(np.array([[1.0, -50, 900], [1, 50, 900]]))
    red = one.picture(camera)[100, :, 0] > 200
    assert not red[:160].any()
    assert 0.4 < red[175:].mean() < 0.8


@pytest.mark.parametrize(("size", "quality"), [((90, 300), "high"), ((1500, 333), "low"), ((1, 1), "medium")])
def test_projection_finds_what_is_drawn_after_a_resize(display, size, quality):
    window = make_buffer(display.win, (64, 64), FrameBufferProperties.get_default(), sort=0)
    scene, picture = Scene(window, small_world(), quality), Texture()
    window.add_render_texture(picture, GraphicsOutput.RTM_copy_ram)
    camera, point = looking((0, 0, 900), (0, 1, 0.2), (0.3, 0, 1), 50), (1, 20, 908)
    scene.marker("#ff0000", least_pixels=12).show(point)
    for _ in range(2):
        scene.draw(camera, FrameView(Simulation(scene.world)))
        display.graphicsEngine.render_frame()
        window.set_size(*size)
    scene.close()
    remove_buffer(window)
    pixels = np.frombuffer(picture.get_ram_image_as("RGB"), np.uint8).reshape(size[1], size[0], 3)
    if size != (1, 1):
        rows, columns = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 2] < 60))
        wanted = (np.array(size) + np.array(camera.project(vec(point))) * size[1]) / 2
        assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(wanted, abs=1)


def _ring_of(count):
    rail = lambda k: {"radius": 2000 + 40 * k, "phase": 137.5 * k}  # noqa: E731
    planets = [
        {"name": f"P{k}", "parent": "Sun", "radius": 15, "mass": 0, "orbit": rail(k)} for k in range(count)
    ]
    return [{"name": "Sun", "star": True, "radius": 300, "surface_gravity": 50}, *planets]


SUN = {"name": "Sun", "star": True, "radius": 7e8, "mass": 2e30}
ODD_WORLDS = {
    "a star alone": [SUN],
    "no star": [
        {"name": "Rogue", "radius": 30, "mass": 1, "air": {"height": 1e-3}, "terrain": {"sea": 0.95}}
    ],
    "two stars": [SUN, {**SUN, "name": "Twin", "position": [AU, 0, 0], "air": {}, "terrain": {"hills": 5}}],
    "real sizes": [
        SUN,
        {"name": "Far", "radius": 2.5e7, "mass": 1e26, "position": [30 * AU, 0, 0], "air": {}},
    ],
    "tiny": [
        {"name": "Dot", "radius": 1e-4, "mass": 1, "terrain": {"craters": 3}, "props": [{"kind": "rock"}]}
    ],
    "two hundred": _ring_of(199),
}


@pytest.mark.parametrize("bodies", ODD_WORLDS.values(), ids=ODD_WORLDS)
def test_any_world_shows_from_near_and_far(studio, bodies):
    one = studio(parse_world({"body": bodies}))
    body = one.scene.world.bodies[-1]
    centre = one.scene.world.position(body.name, 0)
    sunward = -centre / np.linalg.norm(centre) if centre.any() else np.array([0.48, -0.6, 0.64])
    for radii in (0, 3, 3e3, 3e6):
        camera = looking(centre + sunward * radii * body.radius, -sunward, (0, 0, 1))
        picture = one.picture(replace(camera, near=body.radius / 1000))
        assert radii == 0 or picture[97:103, 157:163].max() > 70


def test_reloading_and_changing_quality_leave_nothing_behind(studio, display):
    one = studio(small_world())
    counts, worlds = [], []
    for quality in ("high", "low", "high", "low"):
        one.scene.world, one.scene.quality = small_world(terrain={"hills": 4}, air={}), quality
        worlds.append(weakref.ref(one.scene.world))
        for _ in range(2):
            one.picture(one.standing(NOON))
        gc.collect()
        prepared, engine = display.win.gsg.prepared_objects, display.graphicsEngine
        nodes = len(one.scene.root.find_all_matches("**;+s"))
        counts.append(
            (
                nodes,
                len(engine.windows),
                len(display.win.display_regions),
                prepared.get_num_prepared_vertex_buffers(),
            )
        )
    assert counts[1] == counts[3]
    assert [world() is None for world in worlds] == [True, True, True, False]
    with pytest.raises(InputError, match='did you mean "high"'):
        one.scene.quality = "hihg"


def test_released_and_furnished_worlds_reuse_the_meshes(studio):
    world = load_world("lantern")
    one = studio(world)
    camera = one.standing(world.start)
    before, nodes = one.picture(camera), set(one.scene.root.find_all_matches("**/piece/+GeomNode;+s"))
    one.scene.world = world.released(at=0)
    assert not differing(one.picture(camera), before).any()
    ahead = local_point(world.frame("Meadow", 0), camera.position + camera.forward * 5)
    one.scene.world = world.with_fixtures([("Meadow", Solid(ahead, rounding=0.5, material="wood"))])
    assert differing(one.picture(camera), before)[100, 160]
    assert len(nodes) >= 6 * len(ground.PIECE_CENTRES)
    assert nodes == set(one.scene.root.find_all_matches("**/piece/+GeomNode;+s"))


@pytest.mark.parametrize("tool", ["bow", "ball", "launcher"])
def test_the_tool_in_hand_shows_whichever_way_you_face(studio, tool):
    one = studio(small_world())
    sim = Simulation(one.scene.world)
    local = LocalPlayer(sim.add_player(NOON), first_person=True, tool=tool)
    for gaze in np.random.default_rng(0).standard_normal((12, 3)):
        camera = looking((0, 3000, 0), gaze, (0, 0, 1))
        empty = one.picture(camera)
        one.scene.draw(camera, FrameView(sim), local)
        assert differing(one.picture(), empty)[100:, 160:].sum() > 300


@pytest.mark.parametrize("tool", ["bow", "ball", "launcher"])
def test_no_wall_cuts_into_the_tool_in_hand(studio, tool):
    one = studio(small_world())
    sim = Simulation(one.scene.world)
    player, _ = sim.add_player(NOON), sim.add_ship((0, 3000, 0), (0, 0, 0))

    def outline(gap):
        camera, pictures = looking((0, 2996.5 + gap, 1.55), (0, -1, 0), (0, 0, 1)), []
        for held in (None, tool):
            one.scene.draw(camera, FrameView(sim), LocalPlayer(player, True, held))
            pictures.append(one.picture())
        return (pictures[0] != pictures[1]).any(axis=2).sum()

    assert outline(0.15) == pytest.approx(outline(1.2), rel=0.05) and outline(1.2) > 300


def test_a_sound_reaches_the_device_once_a_window_is_open(display, tmp_path):
    """OpenAL's own "wave" device writes what it would play to a file."""
    (settings := tmp_path / "openal.conf").write_text(f"[wave]\nfile = {tmp_path / 'heard.wav'}\n")
    script = """
import time
from orbits.app.display import open_display
from orbits.app.sound import Sounds
base, sounds = open_display((64, 64), offscreen=True), Sounds()
sounds.play("metal")
time.sleep(0.5)
"""
    device = {**os.environ, "ALSOFT_CONF": str(settings), "ALSOFT_DRIVERS": "wave"}
    subprocess.run([sys.executable, "-c", script], env=device, check=True)
    assert np.count_nonzero(np.fromfile(tmp_path / "heard.wav", np.uint8)) > 10_000
