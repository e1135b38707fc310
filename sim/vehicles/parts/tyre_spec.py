"""A tyre's Magic Formula terms. The name of each in a .tir file leads its description."""

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from sim.formats.schema import Spec, about, within

Term = Annotated[float, within(-1e5, 1e5, "", "as in a .tir file")]


class TyreTerms(Spec, frozen=True, kw_only=True, omit_defaults=True):
    """The formula's other terms, for a left tyre on ISO axes, with their scale factors applied.

    The defaults are plausible for a car tyre, and not measured.
    """

    # Along: camber, offsets and pressure.
    pdx3: Term = 4.0
    phx1: Term = 0.0
    phx2: Term = 0.0
    pvx1: Term = 0.0
    pvx2: Term = 0.0
    ppx1: Term = -0.3
    ppx2: Term = 0.0
    ppx3: Term = 0.0
    ppx4: Term = -0.5
    # Across: the same.
    pdy3: Term = 7.0
    pey4: Term = 0.0
    pey5: Term = 0.0
    pky3: Term = 0.0
    pky5: Term = 0.0
    pky6: Term = -1.0
    pky7: Term = 0.0
    phy1: Term = 0.0
    phy2: Term = 0.0
    phy3: Term = 0.0
    pvy1: Term = 0.0
    pvy2: Term = 0.0
    pvy3: Term = -0.55
    pvy4: Term = 0.0
    ppy1: Term = 0.3
    ppy2: Term = 0.0
    ppy3: Term = 0.0
    ppy4: Term = -0.5
    ppy5: Term = 0.0
    # Combined slip. Without RBX1, RCX1, RBY1 and RCY1, a friction ellipse stands in.
    rbx1: Term = 0.0
    rbx2: Term = 0.0
    rbx3: Term = 0.0
    rcx1: Term = 0.0
    rex1: Term = 0.0
    rex2: Term = 0.0
    rhx1: Term = 0.0
    rby1: Term = 0.0
    rby2: Term = 0.0
    rby3: Term = 0.0
    rby4: Term = 0.0
    rcy1: Term = 0.0
    rey1: Term = 0.0
    rey2: Term = 0.0
    rhy1: Term = 0.0
    rhy2: Term = 0.0
    rvy1: Term = 0.0
    rvy2: Term = 0.0
    rvy3: Term = 0.0
    rvy4: Term = 0.0
    rvy5: Term = 0.0
    rvy6: Term = 0.0
    # The aligning torque. Without QBZ1 and QCZ1, a brush-like trail stands in.
    unloaded_radius: Term = 0.0
    qbz1: Term = 0.0
    qbz2: Term = 0.0
    qbz3: Term = 0.0
    qbz4: Term = 0.0
    qbz5: Term = 0.0
    qbz9: Term = 0.0
    qbz10: Term = 0.0
    qcz1: Term = 0.0
    qdz2: Term = 0.0
    qdz3: Term = 0.0
    qdz4: Term = 0.0
    qdz6: Term = 0.0
    qdz7: Term = 0.0
    qdz8: Term = 0.0
    qdz9: Term = 0.0
    qdz10: Term = 0.0
    qdz11: Term = 0.0
    qez1: Term = 0.0
    qez2: Term = 0.0
    qez3: Term = 0.0
    qez4: Term = 0.0
    qez5: Term = 0.0
    qhz1: Term = 0.0
    qhz2: Term = 0.0
    qhz3: Term = 0.0
    qhz4: Term = 0.0
    ppz1: Term = 0.4
    ppz2: Term = 0.0
    ssz1: Term = 0.0
    ssz2: Term = 0.0
    ssz3: Term = 0.0
    ssz4: Term = 0.0
    # Pressure on vertical stiffness and rolling drag, and the camber that the fit holds for.
    pfz1: Term = 0.75
    qsy8: Term = -0.4
    cammin: Term = -0.2
    cammax: Term = 0.2

    @property
    def has_combined_fit(self) -> bool:
        return all((self.rbx1, self.rcx1, self.rby1, self.rcy1))

    @property
    def has_aligning_fit(self) -> bool:
        return all((self.qbz1, self.qcz1, self.unloaded_radius))


class TyreSpec(Spec, frozen=True, kw_only=True):
    """`load` below is the change in load over the nominal load."""

    nominal_load_n: (
        Annotated[float, within(200, 2e5, "N", "FNOMIN; if left out, a quarter of the weight")]
        | None
    ) = None
    vertical_n_m: Annotated[float, within(3e4, 5e6, "N/m", "VERTICAL_STIFFNESS")] = 260000.0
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
    nominal_pressure_kpa: Annotated[
        float, within(40, 1000, "kPa", "NOMPRES: at which the terms above hold")
    ] = 220.0
    pressure_kpa: (
        Annotated[float, within(40, 1000, "kPa", "INFLPRES: used where the axle gives none")] | None
    ) = None
    formula: Annotated[Literal["5.2", "6.1"], about("whose equations; 6.2 has those of 6.1")] = (
        "6.1"
    )
    terms: Annotated[
        TyreTerms, about("camber, offset, pressure, combined and aligning terms, such as pky6")
    ] = TyreTerms()


if TYPE_CHECKING:

    class TyreChanges(Spec, frozen=True, kw_only=True): ...

else:
    # Each of a tyre's figures, with its own range, and None where a tune leaves it alone.
    TyreChanges = msgspec.defstruct(
        "TyreChanges",
        [
            (field.name, field.type | None, None)
            for field in msgspec.structs.fields(TyreSpec)
            if field.name not in ("pressure_kpa", "formula", "terms")
        ],
        bases=(Spec,),
        module=__name__,
        frozen=True,
        omit_defaults=True,
    )
