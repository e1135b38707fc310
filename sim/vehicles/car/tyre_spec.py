"""A tyre's Magic Formula terms. The name of each in a .tir file leads its description."""

from typing import Annotated

from sim.formats.schema import Spec, within


class TyreSpec(Spec, frozen=True, kw_only=True):
    """`load` below is the change in load over the nominal load."""

    nominal_load_n: (
        Annotated[float, within(200, 2e5, "N", "FNOMIN; if left out, a quarter of the weight")]
        | None
    ) = None
    vertical_n_m: Annotated[float, within(5e4, 5e6, "N/m", "VERTICAL_STIFFNESS")] = 260000.0
    rolling_resistance: Annotated[float, within(0, 0.1, "", "QSY1: drag over load")] = 0.012
    long_peak: Annotated[float, within(0.2, 3, "", "PDX1: friction along")] = 1.12
    long_peak_load: Annotated[float, within(-0.6, 0.3, "", "PDX2: per load")] = -0.1
    long_shape: Annotated[float, within(1, 2, "", "PCX1: C")] = 1.5
    long_curvature: Annotated[float, within(-20, 5, "", "PEX1: E")] = 0.2
    long_curvature_load: Annotated[float, within(-20, 20, "", "PEX2: per load")] = 0.0
    long_curvature_load2: Annotated[float, within(-20, 20, "", "PEX3: per load squared")] = 0.0
    long_curvature_drive: Annotated[float, within(-50, 50, "", "PEX4: less in drive")] = 0.0
    long_stiffness: Annotated[float, within(2, 80, "", "PKX1: slip stiffness over load")] = 26.0
    long_stiffness_load: Annotated[float, within(-40, 40, "", "PKX2: per load")] = 0.0
    long_stiffness_exponent: Annotated[float, within(-2, 2, "", "PKX3: per load")] = 0.0
    long_relaxation_m: Annotated[float, within(0.03, 2, "m", "roll for force to build")] = 0.15
    side_peak: Annotated[float, within(0.2, 3, "", "PDY1: friction across")] = 1.06
    side_peak_load: Annotated[float, within(-0.6, 0.3, "", "PDY2: per load")] = -0.12
    side_shape: Annotated[float, within(1, 2, "", "PCY1: C")] = 1.35
    side_curvature: Annotated[float, within(-20, 5, "", "PEY1: E")] = -0.6
    side_curvature_load: Annotated[float, within(-20, 20, "", "PEY2: per load")] = 0.0
    side_curvature_sign: Annotated[float, within(-50, 50, "", "PEY3: by side")] = 0.0
    side_stiffness: Annotated[
        float, within(2, 2e4, "1/rad", "PKY1: most cornering stiffness over nominal load")
    ] = 26.0
    side_stiffness_load: Annotated[
        float, within(0.3, 1000, "", "PKY2: nominal loads at which that is reached")
    ] = 2.0
    side_stiffness_shape: Annotated[float, within(1, 4, "", "PKY4")] = 2.0
    side_relaxation_m: Annotated[float, within(0.03, 2, "m", "roll for force to build")] = 0.3
    trail_m: Annotated[float, within(0, 0.2, "m", "pneumatic trail at nominal load")] = 0.032
