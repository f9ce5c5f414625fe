"""How good a set of chances is."""

import numpy as np

BANDS = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.001)


def auc(chances, lasted):
    """The chance that a system which lasted was ranked above one which fell. `lasted` may be a chance too."""
    level = np.unique(chances, return_inverse=True)[1]
    good, bad = np.bincount(level, lasted), np.bincount(level, 1.0 - lasted)
    return good @ (bad.cumsum() - bad / 2) / (good.sum() * bad.sum())


def summary(label, chances, lasted):
    picks = np.random.default_rng(0).integers(len(lasted), size=(200, len(lasted)))
    spread = np.std([auc(chances[pick], lasted[pick]) for pick in picks])
    return (
        f"{label:<34} {len(lasted):>6} systems  AUC {auc(chances, lasted):.3f} ± {spread:.3f}  "
        f"forecast {chances.mean():.1%}, lasted {lasted.mean():.1%}"
    )


def calibration(chances, lasted):
    bands = np.digitize(chances, BANDS)
    return "\n".join(
        f"    forecast {chances[band].mean():6.1%}, lasted {lasted[band].mean():6.1%} of {band.sum()}"
        for band in bands == np.unique(bands)[:, None]
    )
