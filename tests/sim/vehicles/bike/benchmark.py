"""The benchmark bicycle of Meijaard et al. (2007), as a bike's spec and as their linear model."""

import math
from functools import cache

import numpy as np
from msgspec.structs import replace

from sim.vehicles.bike.spec import BikeBody, BikeTyre, BikeWheelSpec, Fork, Rider
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import Fuel

# In their axes, with z down.
PARAMETERS = {
    "w": 1.02, "c": 0.08, "lam": math.pi / 10, "g": 9.81,
    "rR": 0.3, "mR": 2.0, "IRxx": 0.0603, "IRyy": 0.12,
    "xB": 0.3, "zB": -0.9, "mB": 85.0, "IBxx": 9.2, "IByy": 11.0, "IBzz": 2.8, "IBxz": 2.4,
    "xH": 0.9, "zH": -0.7, "mH": 4.0, "IHxx": 0.05892, "IHyy": 0.06, "IHzz": 0.00708,
    "IHxz": -0.00756, "rF": 0.35, "mF": 3.0, "IFxx": 0.1405, "IFyy": 0.28,
}  # fmt: skip


@cache
def linear_model():
    from bicycleparameters.models import Meijaard2007Model
    from bicycleparameters.parameter_sets import Meijaard2007ParameterSet

    return Meijaard2007Model(Meijaard2007ParameterSet(PARAMETERS | {"v": 5.0}, True))


def _part(name):
    """Return a part's mass, centre and inertia tensor, with z up."""
    p = PARAMETERS
    centre = {"R": (0.0, p["rR"]), "F": (p["w"], p["rF"])}.get(name)
    x, z = centre or (p[f"x{name}"], -p[f"z{name}"])
    xx, yy, xz = p[f"I{name}xx"], p[f"I{name}yy"], -p.get(f"I{name}xz", 0.0)
    tensor = [[xx, 0, xz], [0, yy, 0], [xz, 0, p.get(f"I{name}zz", xx)]]
    return p[f"m{name}"], np.array([x, 0.0, z]), np.array(tensor)


def _joined(names):
    parts = list(map(_part, names))
    mass = sum(kg for kg, _, _ in parts)
    centre = sum(kg * at for kg, at, _ in parts) / mass
    arms = [(kg, at - centre, own) for kg, at, own in parts]
    tensor = sum(own + kg * (arm @ arm * np.eye(3) - np.outer(arm, arm)) for kg, arm, own in arms)
    figures = {
        "mass_kg": mass,
        "roll_inertia_kg_m2": float(tensor[0, 0]),
        "yaw_inertia_kg_m2": float(tensor[2, 2]),
        "product_of_inertia_kg_m2": float(tensor[0, 2]),
    }
    return figures, centre.tolist(), float(tensor[1, 1])


def bicycle(arm_nm_per_rad=0.0):
    """Return it on stiff knife-edge tyres, without drag, a damper or a rider's feet."""
    p, (whole, centre, pitch), (fork, fork_centre, _) = PARAMETERS, _joined("RBHF"), _joined("HF")
    tyre = BikeTyre(
        crown_radius_m=0.0, vertical_n_m=3e5, side_stiffness=250.0, camber_stiffness=1.0,
        relaxation_m=0.08, trail_m=0.0, twist_m=0.0, rolling_resistance=0.0,
    )  # fmt: skip

    def wheel(name):
        return BikeWheelSpec(
            radius_m=p[f"r{name}"], inertia_kg_m2=p[f"I{name}yy"], unsprung_kg=p[f"m{name}"],
            spring_n_m=3e5, bump_n_s_m=5e3, rebound_n_s_m=5e3, sag_m=0.01, brake_torque_nm=100.0,
            tyre=tyre,
        )  # fmt: skip

    return replace(
        load_vehicle("shrike"),
        body=BikeBody(
            length_m=1.7, width_m=0.5, height_m=1.7, wheelbase_m=p["w"], drag_area_m2=0.0,
            front_weight_share=centre[0] / p["w"], centre_of_mass_height_m=centre[2],
            pitch_inertia_kg_m2=pitch, **whole,
        ),
        fork=Fork(
            rake_deg=math.degrees(p["lam"]), trail_m=p["c"], lock_deg=60.0, ahead_m=fork_centre[0],
            height_m=fork_centre[2], damper_nm_s_per_rad=0.0, **fork,
        ),
        front=wheel("F"),
        rear=wheel("R"),
        rider=Rider(ratio=12.0, arm_nm_per_rad=arm_nm_per_rad, feet_down_mps=0.0),
        fuel=Fuel(tank_kg=1.0),
    )  # fmt: skip
