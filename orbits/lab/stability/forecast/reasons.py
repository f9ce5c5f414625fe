"""The measures in words."""

from collections.abc import Iterator

from orbits.lab.stability.forecast.measures import Measures, chaotic
from orbits.lab.stability.forecast.planets import RUN_ORBITS

_LIBRATING = 0.4
_NOTABLE_OVERLAP = 0.3


def explain(measures: Measures, names: list[str], pair: int, *, at_risk: bool) -> str:
    """`pair` is the one that runs the most risk."""
    here = {name: float(values[pair]) for name, values in measures.items()}
    both = f"{names[pair]} and {names[pair + 1]}"
    role = "risk" if at_risk else "weakest link"
    subject = f"The {role} is {both}," if len(names) > 2 else f"{both} are"
    findings = [f"{subject} {here['hill_spacing']:.1f} mutual Hill radii apart", *_libration(here)]
    # The criteria are estimates, which a quiet run and a good chance overrule.
    if at_risk or chaotic(measures)[pair]:
        findings += _overlaps(measures, names, pair)
    if chaotic(measures)[pair]:
        findings.append(f"Their motion is chaotic, and their spacing varied by {here['spacing_range']:.1%}")
    else:
        orbits = float(f"{RUN_ORBITS / here['period']:.2g}")
        findings.append(f"They showed no chaos in {orbits:,.0f} orbits of {names[pair]}")
    return " ".join(f"{finding}." for finding in (*findings, *_deficit(measures, pair, at_risk)))


def _libration(here: dict[str, float]) -> Iterator[str]:
    for order in (1, 2):
        if here[f"circulation_{order}"] < _LIBRATING and here[f"resonance_{order}"] > 1:
            j = round(order / (1 - here["axis_ratio"] ** -1.5))
            yield f"They keep step in the {j}:{j - order} resonance"
            return


def _overlaps(measures: Measures, names: list[str], pair: int) -> Iterator[str]:
    if (share := measures["two_body_overlap"][pair]) >= 1:
        yield "At their eccentricities, their resonances overlap"
    elif share >= _NOTABLE_OVERLAP:
        yield f"At their eccentricities, resonances cover {share:.0%} of the orbits near theirs"
    trios = measures["three_body_overlap"]
    if trios[pair] >= 1:
        # A pair has the value of the worse of its two trios, which that trio's other pair has too or exceeds.
        first = pair - 1 if pair and trios[pair - 1] >= trios[pair] else pair
        yield "The three-body resonances of {}, {} and {} overlap".format(*names[first : first + 3])


def _deficit(measures: Measures, pair: int, at_risk: bool) -> Iterator[str]:
    safe = measures["deficit_ratio"] < 1
    if len(safe) == 1:
        yield "They are Hill stable, so they can never meet" if safe[0] else "They are not Hill stable"
    elif not safe[pair]:
        yield "The system's angular momentum deficit is enough to let them meet"
    elif safe.all() and not at_risk:
        yield "The angular momentum deficit is too small for neighbours to meet, unless resonances add to it"
