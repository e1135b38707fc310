"""The panel of a bike and of a craft, in the place of a car's four tyres."""

import math

from rig.protocol.frame import Values
from rig.protocol.settings import Units
from rig.view.canvas import AMBER, BLUE, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas, Ink
from rig.view.car_readouts import HEIGHT, WIDTH, CarReadouts, tyre_ink
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec


def _gauge(
    canvas: Canvas, left: float, y: float, title: str, text: str, share: float, ink: Ink
) -> None:
    canvas.text(title, left + 12, y, 15, GREY)
    canvas.text(text, left + WIDTH - 12, y, 17, WHITE, RIGHT)
    canvas.bar(left + 12, y + 11, WIDTH - 24, 6, FAINT)
    canvas.bar(left + 12, y + 11, (WIDTH - 24) * min(max(share, 0.0), 1.0), 6, ink)


class BikeReadouts(CarReadouts):
    def draw(self, canvas: Canvas, car: Values, left: float, top: float, units: Units) -> None:
        canvas.panel(left, top, WIDTH, HEIGHT)
        lean_deg, middle = math.degrees(car["lean_rad"]), left + WIDTH / 2
        canvas.text("LEAN", left + 12, top + 20, 15, GREY)
        canvas.text(f"{abs(lean_deg):.0f}°", middle, top + 20, 24, WHITE, CENTRE)
        reach = -(WIDTH / 2 - 12) * lean_deg / 58
        canvas.bar(left + 12, top + 35, WIDTH - 24, 6, FAINT)
        canvas.bar(middle + min(reach, 0), top + 35, abs(reach), 6, AMBER)
        for title, place, y in (("FRONT TYRE", 0, 64), ("REAR TYRE", 2, 104)):
            heat_c, tread = car["tyre_temperature_c"][place], 1 - car["tyre_wear"][place]
            _gauge(
                canvas,
                left,
                top + y,
                title,
                f"{heat_c:.0f}°",
                tread,
                tyre_ink(heat_c, self._best_c),
            )
        if self._tank_kg:
            self._fuel(canvas, car, left + 12, top + 148)


class CraftReadouts:
    def __init__(self, has_two_engines: bool) -> None:
        self._has_two_engines = has_two_engines

    def draw(self, canvas: Canvas, car: Values, left: float, top: float, units: Units) -> None:
        canvas.panel(left, top, WIDTH, HEIGHT)
        used = car["side_grip_used"]
        gauges = [
            ("THRUST", car["engine_load"], GREEN),
            ("SIDE GRIP", used, AMBER if used > 0.85 else GREEN),
        ]
        if self._has_two_engines:
            for title, heat in zip(("LEFT HEAT", "RIGHT HEAT"), car["pod_heat"], strict=True):
                gauges.append(
                    (title, heat, RED if car["overheated"] else AMBER if heat > 0.7 else BLUE)
                )
        else:
            gauges.append(("BOOST", car["nitrous_left"], BLUE))
        for row, (title, share, ink) in enumerate(gauges):
            y = top + 20 + row * 160 / len(gauges)
            _gauge(canvas, left, y, title, f"{share:.0%}", share, ink)


def readouts_for(vehicle: VehicleSpec, lap_m: float | None) -> CarReadouts | CraftReadouts:
    if not isinstance(vehicle, WheeledSpec):
        return CraftReadouts(vehicle.kind == "pod")
    return (BikeReadouts if vehicle.kind == "bike" else CarReadouts)(vehicle, lap_m)
