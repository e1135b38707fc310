"""An arena's file: ground without a centre line, which becomes a short and very wide road."""

from typing import Annotated

from sim.channels import SurfaceName
from sim.formats.schema import Spec, about, versions, within
from sim.track.features import Arena
from sim.track.spec import FORMAT_VERSION, LEAST_RUN_OFF_M, Point, TrackSpec


class ArenaFile(Spec, frozen=True, kw_only=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    name: Annotated[str, about("shown in the view and the log", 1, 60)]
    description: Annotated[str, about("one line", 0, 200)] = ""
    surface: Annotated[SurfaceName, about("of the ground")] = "asphalt"
    roughness: Annotated[float, within(0, 4, "", "scales the surface's texture")] = 1.0
    arena: Arena

    def track(self) -> TrackSpec:
        """Its station is then x, and its offset y."""
        end_m = 0.5 * self.arena.length_m
        return TrackSpec(
            version=self.version,
            name=self.name,
            description=self.description,
            closed=False,
            points=(Point(x_m=-end_m, y_m=0.0), Point(x_m=end_m, y_m=0.0)),
            width_m=self.arena.width_m - 2.0 * LEAST_RUN_OFF_M,
            surface=self.surface,
            verge=self.surface,
            run_off_m=LEAST_RUN_OFF_M,
            kerbs=False,
            roughness=self.roughness,
            lead_in_m=end_m,
            run_out_m=8.0,
            sectors=1,
            arena=self.arena,
        )
