"""Reading what an app shows."""

import itertools

from orbits.app.hud.sheet import Rect


def words(app):
    return [word for sheet in (*app.hud.panels, app.hud.markers, app.hud.cover) for word in sheet.words]


def texts(app):
    return [text for text, _ in words(app)]


def assert_it_all_fits(app, where, markers=True):
    window = Rect(0, 0, app.hud.surface.width, app.hud.surface.height)
    panels = [rect for sheet in (*app.hud.panels, app.hud.cover) for rect in sheet.panels]
    written = [word for word in words(app) if markers or word not in app.hud.markers.words]
    for rects in (panels, [rect for text, rect in written if text.strip()]):
        assert not [rect for rect in rects if not _within(rect, window)], where
        assert not [(a, b) for a, b in itertools.combinations(rects, 2) if _shrunk(a).overlaps(b)], where
    for sheet in (*app.hud.panels, app.hud.cover):
        for text, rect in sheet.words:
            assert any(_within(rect, panel) for panel in sheet.panels), (where, text)


def _shrunk(rect):
    return Rect(rect.x + 1.5, rect.y, rect.width - 3, rect.height)


def _within(inner, outer):
    return outer.holds(inner.x, inner.y) and outer.holds(inner.right, inner.bottom)
