import numpy as np
import pytest

from rig.audio.blocks import RATE_HZ
from rig.audio.synthesizer import Synthesizer
from rig.audio.weather import WeatherSound
from sim import tables
from sim.options import world_spec
from tests.rig.audio.listening import ENGINE_OFF, engine, play, script


@pytest.mark.parametrize(("later", "is_heard"), [("storm", True), ("snow", False)])
def test_rain_grows_louder_as_it_sets_in_and_snow_makes_no_sound(later, is_heard):
    end, weather = tables.weather(later), WeatherSound(world_spec(weather=f"clear,{later}"))

    def parked(time_s):
        share = np.clip(time_s / 2 - 0.5, 0, 1)
        return ENGINE_OFF | {"wetness": share * end.wetness, "rain": share * end.rain}

    sound = play(Synthesizer([engine()], weather=weather), script(6, parked))
    dry, setting_in, full = (sound[:, s * RATE_HZ : (s + 1) * RATE_HZ].std() for s in (0, 1, 5))
    assert dry < 1e-3
    assert (full > 0.01 and dry < setting_in < full / 2) if is_heard else full < 1e-3
