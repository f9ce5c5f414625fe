import json

import numpy as np
import pytest
import tomlkit
from scipy.integrate import solve_ivp

from orbits import InputError, check_stability, parse_world
from orbits.lab.stability.belts import ParticleFate
from tests.lab.stability.systems import SUN, data, flying, riding

GIANT = riding("giant", 1e-3, 1, eccentricity=0.05)


def with_belt(*bodies, **belt):
    return data(*bodies) | {"belt": [{"name": "rocks", "parent": "sun", **belt}]}


def test_a_planet_clears_its_chaotic_zone_and_stirs_a_resonance():
    report = check_stability(parse_world(with_belt(SUN, GIANT, count=400, radius=[0.5, 0.95])), orbits=150)
    (run,), (count,) = report._found.belts, report.belts
    size, fates = run.radius, run.fates
    assert (fates[size < 0.58] == ParticleFate.CALM).all()
    assert (fates[abs(size - 0.5 ** (2 / 3)) < 0.003] == ParticleFate.STIRRED).mean() > 0.5
    # Wisdom 1980: resonances overlap within 1.3 × mass^(2/7) of the planet's orbit.
    assert (fates[size > 1 - 1.3 * 1e-3 ** (2 / 7)] >= ParticleFate.SCATTERED).mean() > 0.6
    assert count.survivors + count.scattered + count.escaped + sum(count.hits.values()) == count.count == 400


def test_just_those_whose_orbits_meet_the_sun_hit_it(command, tmp_path):
    keys = with_belt(SUN | {"radius": 0.5}, count=200, radius=[0.7, 1.5], eccentricity=0.5)
    (tmp_path / "w.toml").write_text(tomlkit.dumps(keys))
    grazing = np.count_nonzero(check_stability(parse_world(keys), duration=1)._found.belts[0].radius < 1)
    status, output, _ = command("stability", "w.toml", "--duration", 20, "--json", "--plot", "belt.png")
    (belt,) = json.loads(output)["belts"]
    assert status == 0 and 50 < grazing < 100 and belt["hits"] == {"sun": grazing}
    assert (belt["name"], belt["count"], belt["survivors"]) == ("rocks", 200, 200 - grazing)


def test_a_belt_changes_nothing_else():
    alone = check_stability(parse_world(data(SUN, GIANT)), orbits=5).as_dict()
    belted = check_stability(parse_world(with_belt(SUN, GIANT, count=9, radius=0.9)), orbits=5).as_dict()
    assert alone["belts"] == [] and belted | {"belts": []} == alone


def test_a_belt_that_would_never_finish_is_refused_at_once():
    with pytest.raises(InputError, match="lower its count"):
        check_stability(parse_world(with_belt(SUN, GIANT, count=100_000, radius=0.1)), orbits=1e8)


def test_a_belt_goes_on_through_a_merger_as_an_independent_integration_does(tmp_path):
    """A heavy planet falls straight into its sun, which gives the sun a jolt that the belt must not share."""
    bodies = flying("sun", 1, [0, 0, 0], radius=0.05), flying("b", 0.01, [0.5, 0, 0], [0, 0.1, 0], 0.05)
    start = parse_world(with_belt(*bodies, count=5, radius=[2, 3]))
    before = check_stability(start, duration=1e-9)._found.belts[0]
    report = check_stability(start, duration=20, merge=True)
    (run,), (loss,) = report._found.belts, report.losses

    def flown(gm, positions, velocities, duration):
        def slope(_, state):
            offsets = state[: 3 * len(gm)].reshape(-1, 3) - state[: 3 * len(gm)].reshape(-1, 1, 3)
            cubes = (np.linalg.norm(offsets, axis=2) + np.eye(len(gm))) ** 3
            return [*state[3 * len(gm) :], *(offsets * (gm / cubes)[..., None]).sum(axis=1).flat]

        first = np.ravel([positions, velocities])
        return solve_ivp(slope, (0, duration), first, "DOP853", rtol=1e-11, atol=1e-12).y[:, -1]

    gm = np.array([1, 0.01, *[0] * 5])
    states = (
        np.vstack(both) for both in zip(before.bodies[1:], (before.positions, before.velocities), strict=True)
    )
    met = flown(gm, *states, loss.time).reshape(2, -1, 3)
    met[:, 1] = np.average(met[:, :2], axis=1, weights=gm[:2])
    end = flown(np.array([1.01, *gm[2:]]), *met[:, 1:], 20 - loss.time).reshape(2, -1, 3)[0]
    assert loss.time < 1 and report.belts[0].simulated == 20
    assert run.from_hosts(run.positions, run.bodies.positions) == pytest.approx(end[1:] - end[0], abs=1e-3)
    report.plot(tmp_path / "merged.png")


def test_hits_after_a_merger_go_to_the_right_body():
    """The pair that merges is heavier than the planet that sweeps the belt, which so moves up a place."""
    pair = riding("a", 3e-4, 0.3, radius=0.02), riding("b", 2e-4, 0.31, radius=0.02, phase=9)
    keys = with_belt(SUN, *pair, riding("sweeper", 1e-5, 1, radius=0.05), count=60, radius=[0.96, 0.97])
    report = check_stability(parse_world(keys), duration=200, merge=True)
    assert report.losses[0].time < 5 and report.belts[0].hits == {"sweeper": 60}


def test_a_ring_leaves_the_system_with_its_planet():
    runaway = flying("runaway", 1e-3, [1, 0, 0], [0, 3, 0], parent="sun")
    keys = with_belt(flying("sun", 1, [0, 0, 0]), runaway, count=8, radius=0.01, parent="runaway")
    (belt,) = check_stability(parse_world(keys), duration=10, merge=True).belts
    assert (belt.survivors, belt.escaped) == (0, 8)


def test_a_belt_round_two_stars_ends_at_the_holman_wiegert_limit():
    """Holman and Wiegert 1999: round equal stars on a circle, orbits last from 2.39 separations out."""
    stars = flying("sun", 0.5, [-0.5, 0, 0], [0, -0.5, 0]), flying("B", 0.5, [0.5, 0, 0], [0, 0.5, 0])
    keys = with_belt(*stars, count=120, radius=[1.6, 3.2])
    (run,) = check_stability(parse_world(keys), duration=300 * 2 * np.pi)._found.belts
    lost = run.fates >= ParticleFate.SCATTERED
    assert lost[run.radius < 0.8 * 2.39].mean() > 0.9 and not lost[run.radius > 2.39].any()
