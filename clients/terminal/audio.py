"""The private cues as synthesised sound. It needs the `sound` extra and an audio device."""

import collections
import contextlib
import os
from collections.abc import Generator, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Cue = Literal["tier_up", "tier_down", "break", "heartbeat", "hit", "hurt"]
Samples = NDArray[np.float32]

SAMPLE_RATE = 22050
_BUFFER_MILLISECONDS = 40
_STDERR = 2
_VOLUME = 0.3
_ATTACK_SECONDS = 0.004

# Each note is (start in seconds, pitch in hertz, length in seconds).
_NOTES: dict[Cue, tuple[tuple[float, float, float], ...]] = {
    "tier_up": ((0.0, 659.3, 0.25), (0.1, 987.8, 0.45)),
    "tier_down": ((0.0, 659.3, 0.25), (0.1, 440.0, 0.45)),
    "break": ((0.0, 110.0, 0.8),),
    "heartbeat": ((0.0, 70.0, 0.16), (0.18, 58.0, 0.2)),
    "hit": ((0.0, 220.0, 0.08),),
    "hurt": ((0.0, 146.8, 0.15), (0.0, 155.6, 0.15)),
}


def synthesise(cue: Cue) -> Samples:
    """Struck notes that die away. The octave lets small speakers carry the low ones."""
    notes = _NOTES[cue]
    seconds = np.arange(0.0, max(start + length for start, _, length in notes), 1 / SAMPLE_RATE)
    wave = np.zeros_like(seconds)
    for start, hertz, length in notes:
        age = np.maximum(seconds - start, 0.0)
        envelope = np.minimum(age / _ATTACK_SECONDS, 1.0) * np.maximum(1 - age / length, 0.0) ** 2
        phase = 2 * np.pi * hertz * age
        wave += envelope * (np.sin(phase) + 0.35 * np.sin(2 * phase))
    return (wave * _VOLUME).astype(np.float32)


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """ALSA prints pages of complaints, straight to the descriptor, when there is no device."""
    saved, null = os.dup(_STDERR), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, _STDERR)
    try:
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
        os.close(null)


class Speaker:
    """Mixes cues for the audio device. Until `open` finds one, it is silent."""

    def __init__(self, muted: bool = False) -> None:
        self.muted = muted
        self.absence: str | None = "Sound is off."
        self._device: Any = None
        # The device's thread takes from this queue, and alone touches what is playing.
        self._queued: collections.deque[Samples] = collections.deque(maxlen=8)

    def open(self) -> None:
        try:
            import miniaudio
        except ImportError:
            self.absence = "Sound needs an extra: pip install 'bkstealth[sound]'"
            return
        # The null backend accepts sound anywhere, and plays it nowhere.
        backends = [name for name in miniaudio.get_enabled_backends() if name.name != "NULL"]
        backends.sort(key=lambda backend: backend.value)
        try:
            with _without_stderr():
                device = miniaudio.PlaybackDevice(
                    miniaudio.SampleFormat.FLOAT32,
                    nchannels=1,
                    sample_rate=SAMPLE_RATE,
                    buffersize_msec=_BUFFER_MILLISECONDS,
                    backends=backends,
                )
            stream = self.stream()
            next(stream)
            device.start(stream)
        except miniaudio.MiniaudioError:
            self.absence = "There is no audio device."
        else:
            self._device, self.absence = device, None

    def close(self) -> None:
        if self._device is not None:
            self._device.close()

    def play(self, cue: Cue) -> None:
        if not self.muted:
            self._queued.append(synthesise(cue))

    def stream(self) -> Generator[bytes, int, None]:
        """Answers each count of frames sent to it with that many samples."""
        playing: list[Samples] = []
        frames = yield b""
        while True:
            while self._queued:
                playing.append(self._queued.popleft())
            mixed = np.zeros(frames, np.float32)
            for samples in playing:
                mixed[: len(samples)] += samples[:frames]
            playing = [samples[frames:] for samples in playing if len(samples) > frames]
            frames = yield np.clip(mixed, -1, 1).tobytes()
