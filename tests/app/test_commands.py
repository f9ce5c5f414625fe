import sys

import numpy as np
import pytest
from matplotlib.image import imread

from orbits.cli import run


@pytest.fixture
def orbits(monkeypatch, capsys):
    """Runs a command with no display, and returns its exit status and complaints."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)

    def orbits(*arguments):
        with pytest.raises(SystemExit) as end:
            run(list(map(str, arguments)))
        return end.value.code, capsys.readouterr().err

    return orbits


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_play_without_a_display_names_the_commands_that_work(orbits):
    status, complaint = orbits("play")
    assert status == 2 and "no display" in complaint and "render, check" in complaint


def test_each_view_renders_a_different_picture_with_no_display(orbits, home, cases):
    pictures = []
    for view in ("surface", "cabin", "map"):
        options = ["--view", view, "--size", "320x180", "--quality", "low", "--out", home / "picture.png"]
        status, complaint = orbits("render", cases / "lantern.toml", *options)
        if "OpenGL 3.2 is missing" in complaint:
            pytest.skip(complaint)
        assert (status, complaint) == (0, "")
        pictures.append(imread(home / "picture.png")[..., :3])
        assert pictures[-1].shape == (180, 320, 3) and pictures[-1].std() > 0.03
    assert min(np.abs(pictures[n] - pictures[n - 1]).mean() for n in range(3)) > 0.05


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["play", "--size", "big"], "--size must be like 1280x720"),
        (["render", "--size", "99999x10"], "from 160 to 8192"),
        (["render", "--out", "picture.toml"], "must end in .png"),
        (["play", "lantrn"], 'did you mean "lantern"'),
    ],
)
def test_bad_arguments_are_explained(orbits, arguments, words):
    status, complaint = orbits(*arguments)
    assert status == 2 and words in complaint


def test_a_recording_cannot_take_the_place_of_the_world_file(orbits, home):
    (world := home / "mine.toml").write_text('[[body]]\nname = "Home"\nradius = 80\nsurface_gravity = 9\n')
    assert "is the world file" in orbits("play", world, "--record", world)[1]
