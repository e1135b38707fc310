"""The solver against the CommonRoad multi-body model. Run with -s to see the table."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from sim.manoeuvres import step_steer
from sim.vehicles.car.design import design_car
from sim.vehicles.kinds import KINDS
from tests.sim.driving import cruise, lossless, world

FAR = 500.0  # puts the knee of cornering stiffness far beyond any load, as the reference has none


def other_terms(tyre, variant, load):
    if variant == "no_camber":
        return {"pdx3": 0.0, "pdy3": 0.0, "pky6": 0.0, "pvy3": 0.0}
    # The reference feeds terms fitted on ISO axes with its own, whose y points to the right.
    return {
        "pdx3": tyre["p_dx3"],
        "pdy3": tyre["p_dy3"],
        "phy1": -tyre["p_hy1"],
        "phy3": -tyre["p_hy3"],
        "pvy1": -tyre["p_vy1"] * load,
        "pvy3": -tyre["p_vy3"] * load,
        "phx1": tyre["p_hx1"],
        "pvx1": tyre["p_vx1"],
    }


def equivalent_car(p, variant):
    """Map the reference's parameters onto a car file. Nothing here is fitted."""
    tyre, wheelbase_m = p["tire"], p["a"] + p["b"]
    front_share = p["b"] / wheelbase_m
    height_m = (p["m_s"] * p["h_s"] + (p["m_uf"] + p["m_ur"]) * p["R_w"]) / p["m"]

    def axle(share, unsprung_kg, track_m, spring, damper, torsion, roll_centre_m, gain):
        # The reference turns its whole mass about the sprung mass's centre, yet loads each axle
        # with its own unsprung mass. Its tyre forces are proportional to load, so scale ours alike.
        load = (p["m_s"] * share + unsprung_kg) / (p["m"] * share)
        return {
            "track_m": track_m,
            "wheel_radius_m": p["R_w"],
            "tyre_width_m": 2 * p["R_w"],  # a round section: its contact does not shift in roll
            "wheel_inertia_kg_m2": p["I_y_w"],
            "spring_n_m": spring,
            "bump_n_s_m": damper,
            "rebound_n_s_m": damper,
            "anti_roll_n_m": abs(torsion) / track_m**2,
            "rest_length_m": 1.0,
            "roll_centre_m": roll_centre_m,
            "differential": "open",
            "unsprung_kg": unsprung_kg / 2,
            "camber_deg": 0.0,
            "camber_gain": 0.0 if variant == "no_camber" else -gain * track_m / 2,
            "tyre": {
                "vertical_n_m": p["K_zt"],
                "long_peak": tyre["p_dx1"] * load,
                "long_peak_load": 0.0,
                "long_shape": tyre["p_cx1"],
                "long_curvature": tyre["p_ex1"],
                "long_stiffness": tyre["p_kx1"] * load,
                "long_relaxation_m": 0.05,
                "side_peak": tyre["p_dy1"] * load,
                "side_peak_load": 0.0,
                "side_shape": tyre["p_cy1"],
                "side_curvature": tyre["p_ey1"],
                "side_stiffness": abs(tyre["p_ky1"]) * load * FAR / 2,
                "side_stiffness_load": FAR,
                "side_relaxation_m": 0.05,
                "trail_m": 0.0,
                "formula": "5.2",
                "terms": other_terms(tyre, variant, load),
            },
        }

    layout = {0.0: "rear", 1.0: "front"}.get(p["T_se"], "all")
    return lossless(
        compound="sport",
        body={
            "mass_kg": p["m"],
            "length_m": p["l"],
            "width_m": p["w"],
            "height_m": 2.5 * height_m,
            "clearance_m": 0.5 * height_m,
            "wheelbase_m": wheelbase_m,
            "front_weight_share": front_share,
            "centre_of_mass_height_m": height_m,
            "roll_inertia_kg_m2": p["I_Phi_s"] + p["I_uf"] + p["I_ur"],
            "pitch_inertia_kg_m2": p["I_y_s"],
            "yaw_inertia_kg_m2": p["I_z"],
        },
        front=axle(
            front_share,
            p["m_uf"],
            p["T_f"],
            p["K_sf"],
            p["K_sdf"],
            p["K_tsf"],
            p["h_raf"],
            p["D_f"],
        ),
        rear=axle(
            1 - front_share,
            p["m_ur"],
            p["T_r"],
            p["K_sr"],
            p["K_sdr"],
            p["K_tsr"],
            p["h_rar"],
            p["D_r"],
        ),
        steering=dict.fromkeys(
            ("ackermann", "caster_deg", "kingpin_deg", "compliance_deg_per_g"), 0.0
        ),
        drivetrain={"layout": layout, "front_torque_share": min(max(p["T_se"], 0.1), 0.9)},
    )


@pytest.fixture(params=["no_camber", "published"])
def vehicles(reference_data, request, monkeypatch):
    """The reference's offsets follow the sign of camber, so turning left all are a left tyre's."""

    def on_left_tyres(entry, weather):
        design = np.array(design_car(entry, weather)).view(np.recarray)
        design.wheels.tyre.mirror = 1.0
        return design[()]

    kind = KINDS["car"]()._replace(design_of=on_left_tyres)
    monkeypatch.setitem(KINDS, "car", lambda: kind)
    variant = request.param
    found = json.loads((reference_data / "commonroad_reference.json").read_text())["vehicles"]
    assert found
    return [
        (v["name"], equivalent_car(v["parameters"], variant), v[variant]) for v in found.values()
    ]


@pytest.mark.reference
def test_steady_yaw_rate_matches_commonroad(vehicles):
    errors = []
    for name, car, results in vehicles:
        for point in filter(lambda point: point["valid"], results["steady_state"]):
            speed_mps, steer_deg = point["speed_mps"], point["road_wheel_deg"]
            pad = world(car, speed_mps=speed_mps, gearbox="sequential")
            rim_rad = math.radians(steer_deg) * car.steering.ratio
            for share in range(1, 11):
                cruise(pad, 0.2, speed_mps, rim_rad * share / 10)
            ours, theirs = cruise(pad, 10, speed_mps, rim_rad)[-1], point["yaw_rate_rad_s"]
            errors.append(ours["yaw_rate_rad_s"] / theirs - 1)
            print(
                f"{name} | {point['speed_kmh']} | {steer_deg} | {point['ay_mps2']:.1f} | "
                f"{theirs:.4f} | {ours['yaw_rate_rad_s']:.4f} | {100 * errors[-1]:+.2f}"
            )
    assert max(map(abs, errors)) < 0.02


@pytest.mark.reference
def test_step_response_matches_commonroad(vehicles):
    for name, car, results in vehicles:
        assert results["step_steer"]
        for step in results["step_steer"]:
            assert step["ramp_s"] == 0.1
            steer_rad, theirs_s = math.radians(step["road_wheel_deg"]), step["yaw_rate"]
            ours = step_steer(car, "clear", step["speed_kmh"] / 3.6, steer_rad, seconds=5.0)
            print(name, step["road_wheel_deg"], theirs_s["response_time_s"], ours.response_s)
            assert ours.response_s == approx(theirs_s["response_time_s"], rel=0.1)
