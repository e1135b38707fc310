"""The road's texture against ISO 8608."""

import numpy as np
import pytest
from pytest import approx

from sim.compiler.kernel import records
from sim.physics.roughness import locate_with_texture, profile
from sim.physics.state import Ground
from sim.track.course import course_records, sample_records
from sim.track.spec import Zone
from tests.sim.driving import straight


def ground_along(track, places):
    course, road = course_records(track, "clear", 1337)[0], sample_records(track, False)
    ground, found = records(Ground, 1)[0], []
    for x_m, y_m in places:
        locate_with_texture(course, road, ground, x_m, y_m)
        found.append((ground.height_m, ground.texture_x, ground.texture_y))
    return np.array(found).T


@pytest.mark.parametrize("heading_rad", [0.0, 0.9, 1.57])
def test_the_spectrum_falls_with_the_square_of_frequency_on_any_heading(heading_rad):
    along_m = np.arange(30720) * 0.1
    places = zip(along_m * np.cos(heading_rad), along_m * np.sin(heading_rad), strict=True)
    pieces = np.array([profile(x_m, y_m, 5)[0] for x_m, y_m in places]).reshape(-1, 2048)
    window, per_m = np.hanning(2048), np.fft.rfftfreq(2048, 0.1)
    power = np.abs(np.fft.rfft((pieces - pieces.mean(axis=1, keepdims=True)) * window)) ** 2
    gd_m3 = power.mean(axis=0) * 2 * 0.1 / (window @ window) * (per_m / 0.1) ** 2

    # A class reaches from half of its middle to twice that.
    octaves = [gd_m3[(per_m >= low) & (per_m < 2 * low)].mean() for low in 2.0 ** np.arange(-5, 1)]
    print(np.round(octaves, 2))
    assert min(octaves) > 0.7 and max(octaves) < 1.4


@pytest.mark.parametrize(("surface", "gd_m3"), [("asphalt", 16e-6), ("grass", 256e-6)])
def test_a_surface_has_its_class(surface, gd_m3):
    places = [(x_m, 1.0) for x_m in np.arange(0.0, 60.0, 0.3)]
    heights_m = ground_along(straight(surface=surface, roughness=1.0), places)[0]
    extra_m = heights_m - np.sqrt(gd_m3) * np.array([profile(*at, 1337)[0] for at in places])

    assert np.median(np.abs(extra_m)) < 1e-9
    assert (0.0003 < np.abs(extra_m).max() <= 0.003) == (surface == "asphalt")  # its seams


def test_dirt_has_ruts_across_it():
    places = [(300.0, y_m) for y_m in np.arange(-3.1, 3.1, 0.05)]
    heights_m = ground_along(straight(surface="dirt", roughness=1.0), places)[0]
    ruts_m = heights_m - 0.016 * np.array([profile(*at, 1337)[0] for at in places])

    assert np.ptp(ruts_m) == approx(0.012, rel=0.02)
    assert np.abs(np.fft.rfft(ruts_m)).argmax() == 4  # in 6.2 m


@pytest.mark.parametrize("surface", ["asphalt", "mud"])
def test_the_slopes_are_those_of_the_heights(surface):
    track, steps_m = straight(surface=surface, roughness=1.0), np.arange(0.0, 4.0, 0.005)
    for axis, places in enumerate(
        ([(8.0 + 6 * s, 1.0) for s in steps_m], [(9.0, s) for s in steps_m])
    ):
        heights_m, *slopes = ground_along(track, places)
        measured = np.gradient(heights_m, np.array(places)[:, axis])

        assert np.std(measured - slopes[axis]) < 0.1 * np.std(measured)


def test_there_is_no_step_where_one_surface_meets_another():
    track = straight(roughness=1.0, kerbs=False, zones=(Zone(from_m=20, to_m=90, surface="mud"),))
    onto_mud = [(x_m, 1.0) for x_m in np.arange(14.0, 26.0, 0.02)]
    onto_verge = [(10.0, y_m) for y_m in np.arange(4.0, 8.0, 0.02)]

    for places in (onto_mud, onto_verge):
        assert np.abs(np.diff(ground_along(track, places)[0])).max() < 0.003
