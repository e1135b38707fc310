"""Easing never makes a corner tighter than a track may have."""

from pathlib import Path

import numpy as np
import pytest

from sim.formats.text import FileError
from sim.track.load import load_track
from sim.track.road import build_road

SAMPLES = Path(__file__).parent / "samples"


def test_a_hairpin_of_4_m_is_built_and_one_of_2_m_is_refused(tmp_path):
    road = build_road(load_track(SAMPLES / "hairpin.toml"))
    tighter = (SAMPLES / "hairpin.toml").read_text().replace("= 4", "= 2").replace("= 9", "= 4")
    (tmp_path / "tighter.toml").write_text(tighter)

    assert 3.0 <= 1 / np.abs(road.curvature_per_m).max() <= 4.0
    with pytest.raises(FileError, match="radius under 3 m"):
        load_track(tmp_path / "tighter.toml")
