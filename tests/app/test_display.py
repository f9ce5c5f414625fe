from types import SimpleNamespace

import pytest

from orbits.app.display import _zoomed


@pytest.mark.parametrize(
    ("screen", "zoom", "window"),
    [
        ((3840, 2160), 1.0, (1280, 720)),
        ((3840, 2160), 2.0, (2560, 1440)),
        ((1920, 1080), 1.5, (1728, 972)),
        ((1366, 768), 1.25, (1280, 720)),
    ],
)
def test_the_window_follows_the_desktops_zoom_so_far_as_there_is_room(screen, zoom, window):
    pipe = SimpleNamespace(display_width=screen[0], display_height=screen[1], display_zoom=zoom)
    assert _zoomed((1280, 720), pipe) == window
