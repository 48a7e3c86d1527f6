import sys

import numpy as np

from bkstealth.clients.terminal.audio import SAMPLE_RATE, Speaker, synthesise


def hertz(samples):
    return np.abs(np.fft.rfft(samples, SAMPLE_RATE)).argmax()


def first_and_last_pitch(cue):
    samples = synthesise(cue)
    return hertz(samples[: SAMPLE_RATE // 12]), hertz(samples[SAMPLE_RATE // 4 :])


def test_chimes_go_the_way_of_the_tier_and_the_break_is_low():
    (up_from, up_to), (down_from, down_to) = map(first_and_last_pitch, ("tier_up", "tier_down"))
    assert up_from < up_to
    assert down_from > down_to > 2 * hertz(synthesise("break"))


def test_the_stream_mixes_cues_and_is_silent_when_muted():
    speaker = Speaker()
    stream = speaker.stream()
    next(stream)
    speaker.play("break")
    speaker.play("tier_up")
    played = np.frombuffer(stream.send(100) + stream.send(100), np.float32)
    assert np.allclose(played, synthesise("break")[:200] + synthesise("tier_up")[:200])
    stream.send(SAMPLE_RATE)
    speaker.muted = True
    speaker.play("break")
    assert stream.send(100) == bytes(400)


def test_opening_prints_nothing_with_or_without_a_device(capfd):
    speaker = Speaker(muted=True)
    speaker.open()
    speaker.close()
    assert capfd.readouterr() == ("", "")


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "miniaudio", None)
    speaker = Speaker()
    speaker.open()
    assert "bkstealth[sound]" in speaker.absence
