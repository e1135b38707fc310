"""One flipped bit outside a log's chunks is reported, or changes nothing that is read."""

import json
from pathlib import Path

import numpy as np
import pytest

from rig.log.arrays import LogError, open_log
from rig.log.repair import repair
from tests.command import run_rig
from tests.rig.log.drives import make_frames, make_setup, record
from tests.rig.log.logged import LoggedDrive
from tests.rig.log.test_log import chunk_spans
from tests.sweeps import ACCEPTANCE

FIRST_RELEASE = Path(__file__).with_name("drive-1.mcap")


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    return LoggedDrive(tmp_path_factory.mktemp("logs") / "drive.mcap").run(2).close()


def flipped(source, path, place, bit=0):
    data = bytearray(source.read_bytes())
    data[data.index(place) if isinstance(place, bytes) else place] ^= 1 << bit
    path.write_bytes(data)
    return path


def contents(log):
    columns = {name: log[name].tobytes() for name in log}
    return columns, log.channels, log.metadata, log.started_unix_ns, log.world, log.keyframes


@pytest.mark.parametrize("is_old", [False, True])
def test_a_renamed_channel_is_reported_and_mended(driven, tmp_path, is_old):
    source = FIRST_RELEASE if is_old else driven
    path = flipped(source, tmp_path / "bad.mcap", b"boost_kpa  #")

    verified = run_rig("replay", path, "--verify", "--json")
    assert (verified.returncode, json.loads(verified.stdout)["verified"]) == (1, False)
    assert "header is damaged" in json.loads(verified.stdout)["reason"]
    said = run_rig("logs", "repair", path, tmp_path / "good.mcap").stdout
    assert "header is damaged" in said and "already whole" not in said
    good = open_log(tmp_path / "good.mcap")
    assert good.complete and contents(good) == contents(open_log(source))
    assert run_rig("replay", good.path, "--verify").returncode == 0 or is_old


def test_damage_that_cannot_be_mended_is_never_copied_into_a_file_that_looks_sound(
    driven, tmp_path
):
    path = flipped(driven, tmp_path / "bad.mcap", b"Marlin GT")
    for words, code in (
        (("replay", path, "--verify"), 1),
        (("replay", path, "--copy", tmp_path / "a.replay"), 2),
        (("logs", "repair", path), 2),
    ):
        done = run_rig(*words)
        assert done.returncode == code and "header" in done.stdout + done.stderr
    assert list(tmp_path.iterdir()) == [path]
    assert "header is damaged" in run_rig("export", path, tmp_path / "a.csv").stderr


@pytest.mark.parametrize("kind", ["closed", "killed", "repaired"])
def test_no_flipped_bit_outside_the_chunks_changes_a_log_unnoticed(tmp_path, kind):
    source = tmp_path / "drive.mcap"
    record(make_setup(source, cars=2), make_frames(range(1, 121), cars=2))
    spans = chunk_spans(source)
    if kind == "killed":
        source.write_bytes(source.read_bytes()[: spans[-1][1]])
    elif kind == "repaired":
        source = repair(open_log(source), tmp_path / "repaired.mcap").path
        spans = chunk_spans(source)
    sound, random = open_log(source), np.random.default_rng(3)
    assert not sound.damage
    expected, head_bytes = contents(sound), spans[0][0]
    places = [*range(0, 300, 3), *range(head_bytes - 300, head_bytes, 3)]
    places += random.integers(0, head_bytes, 3000 if ACCEPTANCE else 150).tolist()
    flips = [(place, int(random.integers(8))) for place in places]
    flips += [(start, bit) for start, _ in spans for bit in range(8) if kind != "killed"]
    for place, bit in flips:
        try:
            log = open_log(flipped(source, tmp_path / "bad.mcap", place, bit))
        except LogError:
            continue
        is_reported = log.damage or (not log.complete and len(log) < len(sound))
        assert is_reported or contents(log) == expected, (place, bit)


@pytest.mark.parametrize("place", [-400, -12, -1])
def test_a_log_with_a_damaged_index_is_read_whole_and_not_called_so(driven, tmp_path, place):
    log = open_log(flipped(driven, tmp_path / "bad.mcap", place))
    assert not log.complete and contents(log) == contents(open_log(driven))
    assert repair(log, tmp_path / "good.mcap").complete
