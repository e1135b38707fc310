"""The games' sounds."""

import numpy as np
import pytest

from rig.audio.games import CUES
from rig.audio.synthesizer import Synthesizer
from rig.text.briefing import EVENT_CALLS
from sim.channels import EVENTS, OBJECT_KINDS, PIT_PRESSES, TRICKS
from sim.frame_tables import OBJECT_DTYPE
from tests.rig.audio.listening import ENGINE_OFF, engine, listen, play, script

QUIET = ENGINE_OFF | {"health": 1.0}


def level(sound):
    return float(np.abs(sound).max())


def test_every_event_has_a_cue_or_a_blast_and_a_call_or_an_instrument():
    assert {*EVENTS, *TRICKS, *PIT_PRESSES} - CUES.keys() == {"none", "hit"}
    assert {*EVENTS} - EVENT_CALLS.keys() == {"none", "pick-up", "boost"}


@pytest.mark.parametrize(
    ("counter", "name"), [("events", "event"), ("tricks", "trick"), ("pit_presses", "pit_press")]
)
def test_a_cue_sounds_once_when_its_count_rises(counter, name):
    sound = listen(1.5, lambda time_s: QUIET | {name: 1, counter: 3 + (time_s > 0.5)})
    before, during, after = np.array_split(sound, 3, axis=1)
    assert level(during) > 0.1 and level(before) < 0.01 and level(after) < 0.01


def test_a_blast_is_louder_on_its_own_side_and_fainter_further_off():
    def heard(left_m):
        frames = [each._replace(objects=np.zeros(1, OBJECT_DTYPE)) for each in script(0.6, QUIET)]
        for frame in frames[10:]:
            frame.objects[0] = (OBJECT_KINDS.index("blast"), 0, 1, 0, (0, left_m, 0), 0, 6, 0)
        return [level(ear) for ear in play(Synthesizer([engine()]), frames)]

    (left, right), (far_left, _) = heard(10), heard(150)
    assert left > 2 * right > 0 and left > 3 * far_left


def test_a_siren_is_heard_from_the_police_alone():
    def heard(team):
        other = QUIET | {"x_m": 20, "team": team, "heat": 1, "race_time_s": 5}
        return level(listen(1, QUIET, other))

    assert heard(1) > 0.02 > 10 * heard(0)
