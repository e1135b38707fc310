"""What share of a core the synthesizer takes at its busiest."""

import time

from rig.audio.blocks import RATE_HZ
from rig.audio.car import engines_of
from rig.audio.render import render
from rig.audio.synthesizer import MAX_RIVALS, Synthesizer
from rig.bench.command import tell
from rig.bench.fake_frames import procession
from rig.bench.figure import Figure, Lengths
from sim.channels import FRAME_HZ, SURFACES
from sim.spec import Entry, WorldSpec
from sim.track.load import load_track
from sim.vehicles.car.spec import load_car

BUSIEST_CAR = "stiletto"


def measure(lengths: Lengths) -> list[Figure]:
    seconds = min(lengths.seconds, 60.0)
    tell(f"Synthesizing {seconds:g} s of sound.")
    world = WorldSpec((Entry(load_car(BUSIEST_CAR)),) * (1 + MAX_RIVALS), load_track())
    frames = [procession(world, (1 + n) / FRAME_HZ) for n in range(round(seconds * FRAME_HZ))]
    for cars in (frame.cars for frame in frames):
        cars["slip"], cars["surface"], cars["boost_kpa"] = 3.0, SURFACES.index("kerb"), 80.0
        cars["engine_load"], cars["engine_rpm"] = 1.0, 7000.0
    synthesizer, began_s = Synthesizer(engines_of(world)), time.process_time()
    samples = sum(block.shape[1] for block in render(synthesizer, frames))
    share = (time.process_time() - began_s) / (samples / RATE_HZ)
    method = (
        f"CPU time for {seconds:g} s of {len(synthesizer.voiced)} voices, each a V12 at "
        "7000 rpm, on boost, sliding and on kerbs."
    )
    return [Figure("synthesis", 100 * share, "% of a core", 25.0, method)]
