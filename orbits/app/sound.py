"""The sound of a hit on each material, synthesised from damped tones and a burst of filtered noise."""

import io
import math
import os
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    AudioManager,
    AudioSound,
    VirtualFileMountRamdisk,
    VirtualFileSystem,
    load_prc_file_data,
)

from ballistics.kernels.vector import Array

SAMPLE_RATE = 22050
VOICES = 3
"""So many sounds of one kind can overlap."""
FULL_SPEED = 30.0
HALF_DISTANCE = 25.0
"""Metres at which a sound is half as loud."""


class Timbre(NamedTuple):
    tones: tuple[float, ...]
    """Hertz; each is half as strong as the one before."""
    ring: float
    """Seconds in which the tones fall by a factor of e."""
    noise: float
    """Its strength beside the first tone."""
    noise_pitch: float
    noise_ring: float
    glide: float = 0.0
    """The share by which the tones' pitch changes while they ring."""


TIMBRES = {
    "rock": Timbre((410, 1130, 1870), 0.018, 1.0, 2600, 0.022),
    "grass": Timbre((95, 170), 0.045, 0.45, 700, 0.04, glide=-0.3),
    "sand": Timbre((85,), 0.03, 0.9, 3200, 0.07),
    "ice": Timbre((1980, 3150, 4630, 6100), 0.1, 0.4, 6000, 0.015),
    "water": Timbre((330,), 0.06, 0.4, 1900, 0.12, glide=1.4),
    "wood": Timbre((215, 540, 980), 0.05, 0.5, 1400, 0.012),
    "metal": Timbre((520, 1435, 2810, 4640), 0.17, 0.35, 4200, 0.008),
    "glass": Timbre((1480, 3920, 7300), 0.06, 0.25, 5200, 0.006),
    "straw": Timbre((130, 260), 0.055, 0.7, 2200, 0.045, glide=-0.25),
    "suit": Timbre((150,), 0.04, 0.3, 450, 0.03, glide=-0.4),
    "fire": Timbre((60,), 0.15, 1.3, 1300, 0.18),
    "bow": Timbre((140, 281, 423, 566), 0.085, 0.3, 1700, 0.06, glide=-0.12),
    "launcher": Timbre((620, 930), 0.09, 0.5, 500, 0.07, glide=-0.85),
    "boom": Timbre((46, 71), 0.23, 1.6, 140, 0.23, glide=-0.4),
    "chime": Timbre((880, 1320, 1760), 0.22, 0.0, 1000, 0.01),
}
"""One for each material, and for loosing a shot, a crash and a thing achieved."""


def synthesise(timbre: Timbre) -> Array:
    """Samples between −1 and 1, starting and ending in silence."""
    t = np.arange(round(5 * max(timbre.ring, timbre.noise_ring) * SAMPLE_RATE)) / SAMPLE_RATE
    bent = t + timbre.glide * (t + timbre.ring * np.expm1(-t / timbre.ring))
    tones = sum(0.5**k * np.sin(2 * np.pi * pitch * bent) for k, pitch in enumerate(timbre.tones))
    ratio = np.fft.rfftfreq(len(t), 1 / SAMPLE_RATE) / timbre.noise_pitch
    white = np.random.default_rng(0).standard_normal(len(t))
    noise = np.fft.irfft(np.fft.rfft(white) * ratio / (1 + ratio**4), len(t))
    hiss = 0.6 * timbre.noise * noise / noise.std() * np.exp(-t / timbre.noise_ring)
    samples = (tones * np.exp(-t / timbre.ring) + hiss) * np.minimum(t / 0.001, 1) * (1 - t / t[-1])
    return np.asarray(0.9 * samples / np.abs(samples).max())


def loudness(speed: float, distance: float) -> float:
    """From 0 to 1. It falls more slowly than real sound, so that a far hit is still heard."""
    return math.sqrt(min(speed / FULL_SPEED, 1.0)) / (1 + distance / HALF_DISTANCE)


def _wav(samples: Array) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype(np.int16).tobytes())
    return content.getvalue()


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    """OpenAL and ALSA print a page of complaints, from C, when they find no device."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class Sounds:
    """Where there is no sound device, this is silent."""

    def __init__(self) -> None:
        self.volume = 1.0
        load_prc_file_data("sound", "audio-library-name p3openal_audio")
        with _stderr_discarded():
            self._manager = AudioManager.create_AudioManager()
        self._voices: dict[str, list[AudioSound]] = {}
        if self._manager.is_valid():
            self._voices = {name: self._load(name) for name in TIMBRES}

    def play(self, name: str, speed: float = FULL_SPEED, distance: float = 0.0) -> None:
        """Sound a key of TIMBRES, for a hit at a speed and a distance from the listener."""
        if voices := self._voices.get(name):
            self._manager.update()
            voices.append(voice := voices.pop(0))
            voice.set_volume(self.volume * loudness(speed, distance))
            voice.set_play_rate(0.9 + 0.2 * min(speed / FULL_SPEED, 1.0))
            voice.play()

    def close(self) -> None:
        self._manager.stop_all_sounds()
        self._voices.clear()

    def _load(self, name: str) -> list[AudioSound]:
        """Panda3D reads sounds only from files, so it is lent a folder in memory."""
        files, folder = VirtualFileSystem.get_global_ptr(), VirtualFileMountRamdisk()
        path = f"/pocket-orbits/{name}.wav"
        files.mount(folder, "/pocket-orbits", 0)
        files.write_file(path, _wav(synthesise(TIMBRES[name])), False)
        voices = [self._manager.get_sound(path, False, AudioManager.SM_sample) for _ in range(VOICES)]
        files.unmount(folder)
        return voices
