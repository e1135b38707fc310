"""A file in a format that has no reader is named as that."""

import pytest

from sim.formats.text import FileError
from sim.track.load import load_track
from tests.sim.track.files import SAMPLES, written


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lap.KMZ", "PK\3\4\0", "this is KML"),
        ("lap.xlsx", "PK\3\4\0", "a spreadsheet's own format"),
        ("fast_lane.ai", "\7\0\0\0", "an Assetto Corsa track"),
        ("lap.xml", '<?xml version="1.0"?>\n<!-- a lap -->\n<kml/>', "this is KML"),
        ("lap.txt", '{\n "type": "FeatureCollection"}', "this is GeoJSON"),
        ("lap.log", "$GPGGA,123519,4807.038,N,01131.000,E\n" * 5, "this is NMEA"),
        ("lap.xodr", "<params/>", "XML that begins <params>"),
        ("lap.gpx", '<!DOCTYPE gpx [<!ENTITY a "b">]><gpx/>', "XML entities"),
    ],
)
def test_another_format_is_named(tmp_path, name, text, message):
    with pytest.raises(FileError, match=f"{name}: .*{message}, which rig does not read"):
        load_track(written(tmp_path, text, name))


def test_a_file_may_have_a_hash_sign_in_its_name(tmp_path):
    text = (SAMPLES / "line_only.csv").read_text()

    assert load_track(written(tmp_path, text, "v1.2 #3.csv")).name == "v1.2 #3"
