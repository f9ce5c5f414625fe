"""Random planetary systems. A system's number is its seed, and decides its family."""

import math

import numpy as np

from orbits.lab.stability.forecast.planets import Planets

SEED = 20_200_804


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def phases(rng, count):
    return np.exp(1j * rng.uniform(0, math.tau, count))


def spaced(masses, hill_radii):
    """Semi-major axes with these gaps, in mutual Hill radii taken at the inner planet."""
    return np.cumprod([1, *(1 + hill_radii * np.cbrt((masses[:-1] + masses[1:]) / 3))])


def stirred(rng, masses, axes, most=1.0):
    """Eccentricities from what one conjunction gives up to `most` of that at which orbits cross."""
    gaps = np.pad(1 - axes[:-1] / axes[1:], 1, constant_values=1)
    gap, around = np.minimum(gaps[:-1], gaps[1:]), np.pad(masses, 1)
    top = np.minimum(most * gap, 0.6)
    return log_uniform(rng, np.minimum(np.maximum(around[:-2], around[2:]) / gap**2, top / 3), top)


def placed(rng, masses, axes, apses, tilts, longitudes=None):
    """`apses` are eccentricity × exp(i × longitude of periapsis)."""
    count, e = len(masses), np.minimum(np.abs(apses), 0.7)
    mean = (rng.uniform(0, math.tau, count) if longitudes is None else longitudes) - np.angle(apses)
    anomaly = mean + e * np.sin(mean)
    for _ in range(6):
        anomaly -= (anomaly - e * np.sin(anomaly) - mean) / (1 - e * np.cos(anomaly))
    cos, sin, minor = np.cos(anomaly), np.sin(anomaly), np.sqrt(1 - e**2)
    speed = np.sqrt((1 + masses.cumsum()) / axes) / (1 - e * cos)
    nodes = phases(rng, count)
    flat = np.array([axes * (cos - e + 1j * minor * sin), speed * (1j * minor * cos - sin)])
    flat *= np.exp(1j * np.angle(apses)) / nodes
    level = (flat.real + 1j * flat.imag * np.cos(tilts)) * nodes
    return Planets(masses, *np.stack([level.real, level.imag, flat.imag * np.sin(tilts)], axis=-1)).levelled()


def in_resonance(rng, masses, axes, apses, first, second, order=None):
    """Moves `second`, and the planets beyond it, to a nearby resonance with `first`. Returns longitudes."""
    order = order or rng.integers(1, 3)
    j = max(round(order / (1 - (axes[first] / axes[second]) ** 1.5)), order + 1)
    j += order == 2 and j % 2 == 0
    ratio, mass = 1 - order / j, masses[first] + masses[second]
    gap = 1 - ratio ** (2 / 3)
    size = log_uniform(rng, min(max(mass / gap**2, mass ** (1 / order)), gap / 3), min(1.4 * gap, 0.6))
    relative = size * phases(rng, 1)[0]
    apses[first] -= relative * masses[second] / mass
    apses[second] = apses[first] + relative
    looseness = log_uniform(rng, 0.003, 3)
    slip = looseness * rng.normal() * math.sqrt(mass * (size / gap) ** order) / (j * gap)
    precession = 0.8 * mass / size if order == 1 else 0
    gm = 1 + masses.cumsum()
    rate = ratio - min(precession, 0.05) + np.clip(slip, -0.05, 0.05) * (gap < 0.5)
    axes[second:] *= axes[first] * np.cbrt(gm[second] / gm[first] / rate**2) / axes[second]
    longitudes = rng.uniform(0, math.tau, len(masses))
    conjunction = np.angle(relative) + (math.pi + min(looseness, 1) * rng.normal()) / order
    longitudes[[first, second]] = conjunction + math.tau * rng.uniform(0, j) * np.array([1, ratio])
    return longitudes


def compact(rng):
    """Three planets from a third of Mars to two Neptunes, up to 30 Hill radii apart."""
    masses = log_uniform(rng, 1e-7, 1e-4, 3)
    axes = spaced(masses, rng.uniform(3.5, 30, 2))
    apses = stirred(rng, masses, axes) * phases(rng, 3)
    return placed(rng, masses, axes, apses, log_uniform(rng, 1e-3, 0.1, 3))


def resonant(rng):
    """As `compact`, with two of the three in or near a resonance, as Tamayo et al. 2020 drew theirs.

    Each resonance in range is as likely as another, so close pairs are the commonest.
    """
    masses, order = log_uniform(rng, 1e-7, 1e-4, 3), rng.integers(1, 3)
    first, second = [(0, 1), (1, 2), (0, 2)][rng.integers(3)]
    hills, hill = np.cbrt((masses[:-1] + masses[1:]) / 3), math.cbrt((masses[first] + masses[second]) / 3)
    least, most = order / (1 - (1 + np.array([30 * (second - first), 3.5]) * hill) ** -1.5)
    j = rng.choice(
        [j for j in range(max(math.ceil(least), order + 1), int(most) + 1) if math.gcd(j, order) == 1]
    )
    steps, span = 1 + rng.uniform(3.5, 30, 2) * hills, (j / (j - order)) ** (2 / 3)
    if second - first == 1:
        steps[first] = span
    else:
        nearest, furthest = 1 + 3.5 * hills[0], min(1 + 30 * hills[0], span / (1 + 3.5 * hills[1]))
        if nearest > furthest:
            return resonant(rng)
        steps[0] = rng.uniform(nearest, furthest)
        steps[1] = span / steps[0]
    axes, gap, mass = np.cumprod([1, *steps]), 1 - 1 / span, 3 * hill**3
    apses = stirred(rng, masses, axes) * phases(rng, 3)
    shared = log_uniform(rng, min(max(mass / gap**2, mass ** (1 / order)), gap / 3), gap) / math.sqrt(2)
    apses[first] *= shared / abs(apses[first])
    longitudes = in_resonance(rng, masses, axes, apses, first, second, order)
    return placed(rng, masses, axes, apses, log_uniform(rng, 1e-3, 0.1, 3), longitudes)


def tidy_or_not(rng, masses, axes, most, tilt):
    """People often type circles, and orbits in one plane."""
    count = len(masses)
    apses = stirred(rng, masses, axes, most) * phases(rng, count) * (rng.random() > 0.3)
    return apses, log_uniform(rng, 1e-3, tilt) * rng.uniform(0, 1, count) * (rng.random() > 0.3)


def many(rng):
    """Three to eight planets that are more or less alike, and more or less evenly spaced."""
    count = rng.choice([3, 4, 5, 6, 7, 8], p=[0.15, 0.3, 0.43, 0.07, 0.04, 0.01])
    mass, variety = log_uniform(rng, 1e-7, 2e-4), rng.uniform(0, 1) * (rng.random() > 0.25)
    masses = mass * np.exp(variety * rng.normal(size=count))
    gaps = log_uniform(rng, 1.5, 9 if rng.random() < 0.4 else 3.5) * np.exp(
        0.3 * variety * rng.normal(size=count - 1)
    )
    axes = spaced(masses, gaps * (2 * mass) ** (-1 / 12) * np.cbrt(3))
    return placed(rng, masses, axes, *tidy_or_not(rng, masses, axes, 0.4, 0.1))


def crowded(rng):
    """Four to six planets, much alike and nearly on circles, about where three-body resonances overlap."""
    count = rng.choice([4, 5, 6], p=[0.4, 0.5, 0.1])
    mass, variety = log_uniform(rng, 3e-7, 1e-4), rng.uniform(0, 0.4) * (rng.random() > 0.4)
    masses = mass * np.exp(variety * rng.normal(size=count))
    gaps = rng.uniform(1.4, 2.8) * np.exp(0.3 * variety * rng.normal(size=count - 1))
    axes = spaced(masses, gaps * (2 * mass) ** (-1 / 12) * np.cbrt(3))
    return placed(rng, masses, axes, *tidy_or_not(rng, masses, axes, 0.05, 0.03))


def chain(rng):
    """Each pair is just wide of a first-order resonance, and all slip past theirs at one rate."""
    count = rng.integers(3, 8)
    mass = log_uniform(rng, 3e-6, 2e-3 if count < 5 else 1e-4)
    masses = mass * np.exp(0.4 * rng.normal(size=count))
    js = rng.integers(2, np.clip(round(0.35 * mass**-0.25), 3, 7), count - 1)
    rates, slip = [1.0], log_uniform(rng, 1, 8) * mass ** (2 / 3)
    for j in js:
        rates.append(((j - 1) * rates[-1] - min(slip, 0.1 * rates[-1])) / j)
    rates, longitudes = np.array(rates), rng.uniform(0, math.tau, count)
    apses = log_uniform(rng, 1e-4, 1e-2) * phases(rng, count)
    for k, j in enumerate(js):
        angle = np.exp(1j * (j * longitudes[k + 1] - (j - 1) * longitudes[k]))
        beat = (j - 1) * rates[k] - j * rates[k + 1]
        apses[k] += angle * masses[k + 1] * rates[k] * (0.8 * j - 0.4) * (1 - 1 / j) ** (2 / 3) / beat
        apses[k + 1] -= angle * masses[k] * rates[k + 1] * (0.43 if j == 2 else 0.8 * j + 0.08) / beat
    axes = np.cbrt((1 + masses.cumsum()) / rates**2)
    return placed(rng, masses, axes, apses, log_uniform(rng, 1e-4, 0.02, count), longitudes)


def giants(rng):
    """Three to five planets, up to thirty Jupiters."""
    count = rng.choice([3, 4, 5], p=[0.55, 0.35, 0.1])
    masses = log_uniform(rng, 2e-4, 3e-2) * log_uniform(rng, log_uniform(rng, 1e-3, 1), 1, count)
    axes = spaced(masses, log_uniform(rng, 5, 16) * log_uniform(rng, 0.7, 1.6, count - 1))
    apses, tilts = tidy_or_not(rng, masses, axes, 0.6, 0.4)
    first = rng.integers(count - 1)
    locked = rng.random() < 0.3 and axes[first + 1] < 2.3 * axes[first]
    longitudes = in_resonance(rng, masses, axes, apses, first, first + 1) if locked else None
    return placed(rng, masses, axes, apses, tilts, longitudes)


def wide(rng):
    """Three to eight planets of any mass; in half of the systems the heavier are outside, as in ours."""
    count = rng.choice([3, 4, 5, 6, 7, 8], p=[0.3, 0.25, 0.17, 0.1, 0.08, 0.1])
    masses = log_uniform(rng, log_uniform(rng, 1e-9, 1e-5), log_uniform(rng, 1e-4, 1e-2), count)
    if rng.random() < 0.5:
        masses = masses[np.argsort(np.log(masses) + 2 * rng.normal(size=count))]
    axes = np.cumprod([1, *(1 + log_uniform(rng, 0.3, log_uniform(rng, 1, 90 / count**1.3), count - 1))])
    apses = log_uniform(rng, 0.02, 0.4) * rng.uniform(0, 1, count) ** 1.5 * phases(rng, count)
    return placed(rng, masses, axes, apses, log_uniform(rng, 0.005, 0.6) * rng.uniform(0, 1, count))


def pair(rng):
    """Two planets, on both sides of the Hill limit."""
    masses = log_uniform(rng, 1e-7, 3e-2) * rng.permutation([1, log_uniform(rng, 1e-4, 1)])
    masses = np.maximum(masses, 1e-9)
    axes = spaced(masses, log_uniform(rng, 2.5, 25, 1))
    apses, tilts = tidy_or_not(rng, masses, axes, 1.5, 0.6)
    locked = rng.random() < 0.3 and axes[1] < 2.3
    return placed(
        rng, masses, axes, apses, tilts, in_resonance(rng, masses, axes, apses, 0, 1) if locked else None
    )


# A prime number of turns, so that taking every fourth system takes a fair share of each family.
MIX = [compact] * 7 + [resonant] * 19 + [many] * 5 + [chain] + [giants] * 2 + [wide] * 2 + [pair]
# The mix has too few crowded systems of many planets to show how surely they fall.
FAMILIES = MIX * 150 + [crowded] * 700


def family(number):
    return FAMILIES[number % len(FAMILIES)].__name__


def draw(number):
    rng = np.random.default_rng([SEED, number])
    while True:
        planets = FAMILIES[number % len(FAMILIES)](rng)
        if (np.diff(planets.elements.semi_major_axis) > 0).all():
            return planets
