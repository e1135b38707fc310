"""Text in each encoding that editors and spreadsheets save."""

from pathlib import Path

import pytest

from sim.formats.text import decode

SAMPLES = Path(__file__).parents[1] / "samples"
WESTERN = (
    "",
    'name = "N\u00fcrburgring S\u00fcd"',
    "# 20 \u00b0C \u00b1 1, m\u00b2, \u201cx\u201d \u20ac",
)
OTHER = (f'name = "{chr(0x20000) * 60}"', 'name = "\u9234\u9e7f"', 'name = "\u0416 \U0001f3c1"')


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("name", ["car.toml", "tune.toml", "eight.csv", "tyre.tir"])
def test_every_letter_comes_back(name, encoding):
    for line in WESTERN if encoding == "cp1252" else WESTERN + OTHER:
        for tail in ("", " "):  # An even count of bytes could pass for UTF-16.
            text = f"{line}\n{(SAMPLES / name).read_text()}{tail}"
            assert decode(text.replace("\n", "\r\n").encode(encoding)) == text
