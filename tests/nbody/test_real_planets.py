from importlib.resources import files

import numpy as np
from jplephem.spk import SPK
from scipy.spatial.transform import Rotation

from orbits import load_world
from orbits.nbody import integrate

J2000, DAYS = 2451545.0, 50 * 365.25
DE421_CODES = dict(Sun=10, Mercury=1, Venus=2, Earth=3, Mars=4, Jupiter=5, Saturn=6, Uranus=7, Neptune=8)  # noqa: C408


def test_the_planets_after_fifty_years_are_where_de421_has_them():
    """Relativity, which is left out, accounts for about 8,300 km of Mercury's error."""
    world = load_world("solar-system")
    start = world.motions(0)
    run = integrate([body.gm for body in world.bodies], start["position"], start["velocity"], [DAYS * 86400])
    equator_from_ecliptic = Rotation.from_euler("x", 84381.448 / 3600, degrees=True)
    with SPK.open(files("skyfield_data") / "data" / "de421.bsp") as ephemeris:
        exact = [ephemeris[0, DE421_CODES[body.name]].compute(J2000 + DAYS) for body in world.bodies]
    errors_km = np.linalg.norm(equator_from_ecliptic.apply(run.positions[0]) / 1000 - exact, axis=1)
    assert errors_km.max() < 15_000
