"""The driver's instruments, over the scene."""

from collections.abc import Callable, Hashable

import numpy as np

from rig.protocol.frame import Frame, Values, plain
from rig.protocol.nearby import sizes_m
from rig.protocol.settings import Units, ViewSettings
from rig.view.canvas import (
    AMBER,
    BLUE,
    CENTRE,
    FAINT,
    GREEN,
    GREY,
    PURPLE,
    RED,
    RIGHT,
    WHITE,
    Canvas,
    Ink,
)
from rig.view.car_readouts import LOW_FUEL_SHARE
from rig.view.kind_readouts import readouts_for
from rig.view.mesh import Array
from rig.view.pit_crew import StopTimer, draw_pit_crew
from rig.view.playback import Moment
from rig.view.radar import draw_radar
from rig.view.splits import Splits
from sim.channels import ASSISTS, OBJECT_KINDS, STATUSES
from sim.spec import WorldSpec
from sim.track.road import Road

MARGIN = 16
_SPEED_UNITS = {"kmh": (3.6, "km/h"), "mph": (3600 / 1609.344, "mph")}
_SHIFT_LIGHTS = (GREEN,) * 4 + (AMBER,) * 4 + (RED,) * 4
_FIRST_LIGHT, _LAST_LIGHT = 0.62, 0.96  # shares of the redline
_MAP_SIZE = 170
_DELTA_BAR_S = 2.0
_METER_WITHOUT_MOTOR_NM = 3.0
_CLIPPING_SHARE = 0.02
_SPLIT_INKS = {"fastest": PURPLE, "own-best": GREEN, "slower": AMBER, "invalid": RED}
_SPLITS_SHOWN = 3
_BALL = OBJECT_KINDS.index("ball")
_SLOW_FRAMES = 12  # between two updates of the figures that change slowly


def lap_time(seconds: float) -> str:
    if seconds <= 0:
        return "-:--.---"
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes}:{milliseconds / 1000:06.3f}"


def slow_stamp(frame: Frame, *others: Hashable) -> Hashable:
    """Return what changes five times a second, for `Canvas.kept`."""
    sought_m = frame.rig["paused"] and frame.rows["x_m"][frame.own]  # in a paused replay
    return int(frame.rig["frame"]) // _SLOW_FRAMES, sought_m, frame.own, *others


def gear_name(gear: int) -> str:
    return {-1: "R", 0: "N"}.get(gear, str(gear))


def speed(speed_mps: float, units: Units) -> tuple[str, str]:
    scale, name = _SPEED_UNITS[units]
    return f"{speed_mps * scale:.0f}", name


def paints(world: WorldSpec) -> list[Ink]:
    colours = (entry.car.look.paint for entry in world.entries)
    inks = [(red, green, blue, 255) for red, green, blue in colours]
    if world.race and world.race.mode.has_police:  # Their black would not show.
        return [
            RED if each.team else ink for each, ink in zip(world.race.drivers, inks, strict=True)
        ]
    return inks


class TrackMap:
    """The centre line from above, north up, fitted into a square."""

    def __init__(self, road: Road, own: int, is_arena: bool = False) -> None:
        self._own = own
        plan = np.column_stack([road.x_m, road.y_m])
        self._middle = (plan.min(axis=0) + plan.max(axis=0)) / 2
        self._scale = (_MAP_SIZE - 28) / np.ptp(plan, axis=0).max() * np.array([1, -1])
        at = np.linspace(0, len(plan) - (not road.closed), 260).astype(int) % len(plan)
        across = np.column_stack([road.normal_x, -road.normal_y])[at] * 1.8
        if is_arena:  # All of its ground, as far as the square allows.
            across = np.outer(
                np.minimum(road.left_m[at] * self._scale[0], _MAP_SIZE / 2 - 4), (0, -1)
            )
        self._ink = FAINT if is_arena else GREY
        line = self._place(plan[at])
        self._strip = np.stack([line + across, line - across], 1).reshape(-1, 2).astype(np.float32)
        self._start = self._place(plan[road.sample_at(0)]).tolist()

    def draw(self, canvas: Canvas, left: float, top: float, places: Array, inks: list[Ink]) -> None:
        canvas.panel(left, top, _MAP_SIZE, _MAP_SIZE)
        canvas.strip(self._strip, left, top, self._ink)
        canvas.bar(left + self._start[0] - 3, top + self._start[1] - 3, 6, 6, WHITE)
        dots = (
            np.clip(self._place(places[:, :2]), 6, _MAP_SIZE - 6) + np.array([left, top])
        ).tolist()
        for (x, y), ink in zip(dots, inks, strict=True):
            canvas.dot(x, y, 4, ink)
        x, y = dots[self._own]
        canvas.dot(x, y, 6.5, WHITE)
        canvas.dot(x, y, 4.5, inks[self._own])

    def _place(self, plan: Array) -> Array:
        return np.asarray((plan - self._middle) * self._scale + _MAP_SIZE / 2)


class Hud:
    def __init__(
        self,
        world: WorldSpec,
        road: Road,
        own: int,
        splits: Splits,
        has_wheel: bool,
        worded: Callable[[str], str] = str,
    ) -> None:
        self._worded = worded  # for this player's keys
        self._has_wheel = has_wheel  # A rival that a replay follows has none.
        self._units: Units = "kmh"
        self._closed = road.closed
        race = world.race
        self._has_laps = not (
            race and race.mode.games and (not race.laps or race.mode.rule.ends_before_line)
        )
        self._is_race = bool(race and race.laps)
        self._has_road = world.track.arena is None
        self._redline_rpm = world.entries[own].car.engine.redline_rpm
        self._tank_kg = world.entries[own].car.tank_kg
        self._map = TrackMap(road, own, world.track.arena is not None)
        self._inks, self._sizes_m, self._splits = paints(world), sizes_m(world), splits
        car, lap_m = world.entries[own].car, road.length_m if road.closed else None
        self._readouts = readouts_for(car, lap_m)
        self._stop_timer = StopTimer()
        self._stopped_at_s: float | None = None  # what the lap's clock read when the car went out

    def draw(self, canvas: Canvas, moment: Moment, settings: ViewSettings) -> None:
        self._units = settings.units
        frame, bottom = moment.frame, canvas.height - MARGIN
        car, rig = plain(frame.rows[frame.own]), plain(frame.rig)
        if self._has_laps:
            self._timing(canvas, car)
        stamp = slow_stamp(frame, self._units)
        canvas.kept("slow instruments", stamp, lambda: self._slow(canvas, car, frame.own))
        if settings.radar and len(self._sizes_m) > 1:
            above = 78 if canvas.width >= 1270 else 200  # A narrow screen has the pedals there.
            draw_radar(canvas, frame, self._sizes_m, canvas.width / 2 + 224, bottom - above)
        if rig["ghost"]:
            _ghost_delta(canvas, rig["ghost_delta_s"], canvas.width / 2, bottom - 136)
        self._dash(canvas, car, canvas.width / 2, bottom)
        self._advice(canvas, car, self._stop_timer.line(frame.own, rig["time_s"], car))
        if car["pit_task"]:
            draw_pit_crew(canvas, car, self._worded)
        balls = (
            moment.object_positions[frame.objects["kind"] == _BALL] if len(frame.objects) else ()
        )
        places = np.vstack([moment.positions, *balls])
        self._map.draw(
            canvas, MARGIN, bottom - _MAP_SIZE, places, self._inks + [WHITE] * len(balls)
        )
        if minutes := int(60 * car["time_of_day_h"] + 0.01):
            canvas.text(
                f"{minutes // 60:02d}:{minutes % 60:02d}", MARGIN + 8, bottom - 12, 15, GREY
            )
        _pedals(canvas, car, canvas.width - MARGIN - (310 if self._has_wheel else 82), bottom - 84)
        if self._has_wheel:
            _force_meter(canvas, rig, canvas.width - MARGIN - 220, bottom - 84)

    def _slow(self, canvas: Canvas, car: Values, own: int) -> None:
        if self._has_laps:
            self._sectors(canvas, own, MARGIN + 108)
        if car["brake_bias"]:  # Not every vehicle has the dials, nor does an older log.
            _dials(canvas, car, canvas.width - MARGIN - 310, canvas.height - MARGIN - 120)
        left, top = MARGIN + _MAP_SIZE + 6, canvas.height - MARGIN - _MAP_SIZE
        self._readouts.draw(canvas, car, left, top, self._units)

    def _sectors(self, canvas: Canvas, own: int, top: float) -> None:
        """Show the newest splits, each above its difference from the driver's best."""
        splits, count = self._splits.latest(own), self._splits.sector_count
        if count < 2:
            return
        shown = min(count, _SPLITS_SHOWN)
        first = max(splits[-1].sector + 1 - shown, 0) if splits else 0
        by_sector, width = {each.sector: each for each in splits}, 212 / shown
        canvas.panel(MARGIN, top, 220, 48)
        for place in range(shown):
            x, split = MARGIN + 4 + width * (place + 0.5), by_sector.get(first + place)
            ink = _SPLIT_INKS[split.merit] if split else FAINT
            canvas.bar(x - width / 2 + 3, top + 6, width - 6, 4, ink)
            if split is None:
                canvas.text(f"S{first + place + 1}", x, top + 28, 15, GREY, CENTRE)
                continue
            canvas.text(f"{split.time_s:.2f}", x, top + 21, 18, WHITE, CENTRE)
            if split.delta_s is not None:
                canvas.text(f"{split.delta_s:+.2f}", x, top + 38, 15, ink, CENTRE)

    def _clock_s(self, car: Values) -> float:
        if not (car["retired"] or car["race_status"] > STATUSES.index("finished")):
            self._stopped_at_s = None
            return float(car["lap_time_s"])
        if self._stopped_at_s is None:
            self._stopped_at_s = float(car["lap_time_s"])
        return self._stopped_at_s

    def _timing(self, canvas: Canvas, car: Values) -> None:
        left, right = MARGIN + 12, MARGIN + 208
        canvas.panel(MARGIN, MARGIN, 220, 104)
        # A race's laps leave out those of qualifying and of earlier rounds.
        in_race = self._is_race and not car["session"]
        lap = max(car["race_lap"], 1) if in_race else car["laps_done"] + 1
        canvas.text(f"LAP {lap}" if self._closed else "RUN", left, 42, 17, GREY)
        valid = car["lap_valid"] or not car["lap_time_s"]
        canvas.text(lap_time(self._clock_s(car)), right, 41, 31, WHITE if valid else RED, RIGHT)
        last_ink = WHITE if car["last_lap_valid"] or not car["last_lap_s"] else RED
        for name, ink, y in (("last", last_ink, 76), ("best", WHITE, 100)):
            canvas.text(name.upper(), left, y, 15, GREY)
            canvas.text(lap_time(car[f"{name}_lap_s"]), right, y, 20, ink, RIGHT)

    def _dash(self, canvas: Canvas, car: Values, middle: float, bottom: float) -> None:
        top, revs = bottom - 96, car["engine_rpm"] / self._redline_rpm
        canvas.panel(middle - 135, top, 270, 96, (6, 8, 12, 235))
        lit = (revs - _FIRST_LIGHT) / (_LAST_LIGHT - _FIRST_LIGHT) * (len(_SHIFT_LIGHTS) - 1)
        for index, ink in enumerate(_SHIFT_LIGHTS):
            shown = BLUE if car["limiter"] else ink if index <= lit else FAINT
            canvas.dot(middle + (index - 5.5) * 21, top + 15, 6, shown)
        canvas.text(gear_name(car["gear"]), middle, top + 54, 62, AMBER, CENTRE)
        figure, unit = speed(car["speed_mps"], self._units)
        canvas.text(figure, middle - 76, top + 47, 38, WHITE, CENTRE)
        canvas.text(unit, middle - 76, top + 72, 14, GREY, CENTRE)
        canvas.text(f"{round(car['engine_rpm'], -1):.0f}", middle + 76, top + 49, 27, WHITE, CENTRE)
        canvas.text("rpm", middle + 76, top + 72, 14, GREY, CENTRE)
        canvas.bar(middle - 122, top + 85, 244, 4, FAINT)
        canvas.bar(middle - 122, top + 85, 244 * min(revs, 1), 4, WHITE)

    def _advice(self, canvas: Canvas, car: Values, pit_stop: str) -> None:
        """Say the one thing about the car that the driver most needs to know."""
        if car["retired"]:
            text, ink = "CAR TOTALLED", RED
        elif pit_stop:
            text, ink = pit_stop, WHITE if car["pit_left_s"] > 0 else GREEN
        elif car["fallen"]:
            text, ink = "DOWN: R gets you back on", RED
        elif car["overheated"]:
            text, ink = "OVERHEATED", RED
        elif car["in_pit_lane"]:
            is_speeding = car["speed_mps"] > car["pit_limit_mps"]
            limit = " ".join(speed(car["pit_limit_mps"], self._units))
            text, ink = (
                (f"SLOW DOWN: {limit}", RED) if is_speeding else (f"PIT LIMIT {limit}", WHITE)
            )
        elif car["wrong_way"] and self._has_road:
            text, ink = "WRONG WAY", RED
        elif not car["engine_running"] and self._tank_kg and not car["fuel_kg"]:
            text, ink = "OUT OF FUEL: R brings a can", RED
        elif not car["engine_running"]:
            text, ink = "ENGINE OFF", AMBER
        elif car["pit_advised"]:
            text, ink = "PIT THIS LAP", AMBER
        elif self._has_road and car["corner_speed_mps"] > 0 and car["corner_distance_m"] < 250:
            figure, unit = speed(car["corner_speed_mps"], self._units)
            way = "LEFT" if car["corner_turn"] > 0 else "RIGHT"
            distance_m = round(car["corner_distance_m"], -1)
            text = f"{way} in {distance_m:.0f} m:  {figure} {unit}, gear {car['corner_gear']}"
            ink = WHITE
        elif car["power_bonus"] > 0:
            is_tow = car["power_bonus"] - car["tow_bonus"] < 0.005
            text, ink = f"{'SLIPSTREAM ' * is_tow}POWER +{car['power_bonus']:.0%}", BLUE
        elif 0 < car["fuel_kg"] < LOW_FUEL_SHARE * self._tank_kg:
            text, ink = f"FUEL LOW  {car['fuel_kg']:.1f} kg", AMBER
        else:
            return
        width = canvas.measure(text, 24) + 32
        canvas.panel((canvas.width - width) / 2, 176, width, 40)
        canvas.text(text, canvas.width / 2, 196, 24, ink, CENTRE)


def _ghost_delta(canvas: Canvas, delta_s: float, middle: float, top: float) -> None:
    """The bar grows green to the right with time gained, and red to the left with time lost."""
    ink, reach = RED if delta_s > 0 else GREEN, -122 * min(max(delta_s / _DELTA_BAR_S, -1), 1)
    canvas.panel(middle - 135, top, 270, 36)
    canvas.text("GHOST", middle - 122, top + 14, 14, GREY)
    canvas.text(f"{delta_s:+.2f}", middle, top + 14, 24, ink, CENTRE)
    canvas.bar(middle - 122, top + 27, 244, 5, FAINT)
    canvas.bar(middle + min(reach, 0), top + 27, abs(reach), 5, ink)


def _dials(canvas: Canvas, car: Values, left: float, top: float) -> None:
    """An assist's level lights up while it acts."""
    canvas.panel(left, top, 310, 30)
    for x, label, assist in ((12, "ABS", "abs"), (104, "TC", "traction")):
        is_acting = car["assists_acting"] >> ASSISTS.index(assist) & 1
        canvas.text(label, left + x, top + 15, 15, GREY)
        figure = str(car[f"{assist}_level"] or "off")
        canvas.text(figure, left + x + 36, top + 15, 19, AMBER if is_acting else WHITE)
    canvas.text("BIAS", left + 196, top + 15, 15, GREY)
    canvas.text(f"{car['brake_bias']:.1%}", left + 298, top + 15, 19, WHITE, RIGHT)


def _pedals(canvas: Canvas, car: Values, left: float, top: float) -> None:
    canvas.panel(left, top, 82, 84)
    for index, (pedal, ink) in enumerate((("clutch", BLUE), ("brake", RED), ("throttle", GREEN))):
        x, height = left + 12 + 21 * index, 64 * car[pedal]
        canvas.bar(x, top + 10, 16, 64, FAINT)
        canvas.bar(x, top + 74 - height, 16, height, ink)


def _force_meter(canvas: Canvas, rig: Values, left: float, top: float) -> None:
    """Show torque from the middle out, to the side that it turns the rim. The ends are the cap."""
    cap_nm, clipped = rig["cap_nm"] or _METER_WITHOUT_MOTOR_NM, rig["clipped_share"]
    clipping = clipped > _CLIPPING_SHARE
    canvas.panel(left, top, 220, 84)
    canvas.text("FORCE", left + 12, top + 18, 15, GREY)
    canvas.text(f"{abs(rig['torque_sent_nm']):.1f} Nm", left + 208, top + 18, 19, WHITE, RIGHT)
    canvas.bar(left + 12, top + 35, 196, 16, FAINT)
    for torque, ink in (("asked", GREY), ("sent", RED if clipping else GREEN)):
        reach = -98 * min(max(rig[f"torque_{torque}_nm"] / cap_nm, -1), 1)
        canvas.bar(left + 110 + min(reach, 0), top + 35, abs(reach), 16, ink)
    canvas.bar(left + 109, top + 32, 2, 22, WHITE)
    cap = f"cap {cap_nm:.1f} Nm" if rig["cap_nm"] else "no motor"
    canvas.text(cap, left + 12, top + 68, 14, GREY)
    canvas.text(
        f"clipped {clipped:.0%}", left + 208, top + 68, 14, RED if clipping else GREY, RIGHT
    )
