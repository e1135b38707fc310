"""A frame's tables."""

import numpy as np
import pytest

from rig.protocol.frame import RIG_DTYPE, layout_of
from sim.frame_tables import ROW_DTYPE
from tests.rig.log.drives import make_world
from tests.sim.race.fields import race_spec


def test_each_consumer_reads_its_own_players_rig_and_vehicle():
    rigs, rows = np.zeros(2, RIG_DTYPE), np.zeros(3, ROW_DTYPE)
    rigs["cap_nm"], rows["x_m"], rows["gear"], rows["position"] = (3, 8), (0, 10, 20), 4, (3, 1, 2)
    message = rigs.tobytes() + rows.tobytes() + b"state"

    for player, cap_nm, x_m, position in ((0, 3, 20, 2), (1, 8, 10, 1)):
        frame = layout_of(make_world(3), players=(2, 1), player=player).decode(message)
        standing = frame.own_standing()
        assert (frame.rig["cap_nm"], standing["x_m"], standing["position"]) == (
            cap_nm,
            x_m,
            position,
        )
        assert (frame.cars["gear"].tolist(), frame.keyframe) == ([4, 4, 4], b"state")


def test_bodies_and_the_rules_table_tell_nothing_of_wheels_or_engines():
    standing = layout_of(race_spec("drift")).blank().own_standing()
    assert not [name for name in standing if name.startswith(("wheel", "tyre", "slip", "engine"))]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("circuit", set()), ("drift", {"drift_chain"}), ("eliminator", {"at_risk"})],
)
def test_the_rules_table_has_the_channels_of_this_races_rule_alone(mode, expected):
    names = set(layout_of(race_spec(mode)).blank().rule.dtype.names)
    assert names & {"position", "drift_chain", "at_risk", "trap_speed_mps"} == {
        "position",
        *expected,
    }
