"""A world of several kinds."""

import msgspec
import pytest

from sim.options import world_spec
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.spec import WorldSpec
from sim.vehicles import fleet, kinds
from sim.world import World


def test_a_field_split_between_two_kinds_of_the_same_physics_races_bit_for_bit_as_one(monkeypatch):
    spec = start_race(world_spec(track="oval"), load_mode("circuit"), rivals=6)
    whole = World(spec)
    car = kinds.kind_of(spec.entries[0])
    twin = car._replace(prepare=lambda *given: car.prepare(*given))
    dealt = iter([car, twin, car, twin, twin, twin, car])
    monkeypatch.setattr(fleet, "kind_of", lambda entry: next(dealt))
    split = World(spec)
    assert len(split.fleet.batches) == 4
    for world in (whole, split):
        for _ in range(900):
            world.set_controls(0, world.race.autopilot(0))
            world.step()
    assert whole.cars["speed_mps"].min() > 5.0
    assert split.snapshot() == whole.snapshot()
    assert split.frame_bytes == whole.frame_bytes


def test_a_saved_vehicle_of_an_unknown_kind_is_refused_by_name():
    saved = msgspec.to_builtins(world_spec())
    assert msgspec.convert(saved, WorldSpec) == world_spec()
    saved["entries"][0]["car"]["kind"] = "tank"
    with pytest.raises(msgspec.ValidationError, match="kind named 'tank'"):
        msgspec.convert(saved, WorldSpec)
