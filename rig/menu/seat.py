"""The page for the seat, the screens and the instruments. Changes show at once and are kept."""

from typing import Any, get_args

from msgspec.structs import replace

from rig.menu.pages import Item, beside, on_or_off, title
from rig.menu.seat_file import GEOMETRY, SPOTTER, remember_seat
from rig.protocol.settings import CAMERAS, VIEW_RANGES, Detail, Presentation, ViewSettings

_USUAL_SCREEN = {"screen_inches": 27.0, "distance_cm": 65.0}
_MIRRORS = {"All three": (True, True), "Middle": (True, False), "None": (False, True)}
_FACING_DEG = 50.0  # near to what screens that face the eyes have


class SeatPage:
    def __init__(self, presentation: Presentation) -> None:
        self.presentation = presentation

    @property
    def view(self) -> ViewSettings:
        return self.presentation.view or ViewSettings()

    def items(self) -> list[Item]:
        view, audio = self.view, self.presentation.audio
        units = {"kmh": "km/h, kPa", "mph": "mph, psi"}
        detail_note = "Lower is faster. It takes effect in the next drive."
        spotter_note = "Two pips on the side where a car is, and a rising run when it has gone."
        return [
            self._choice("Camera", "camera", CAMERAS, title(view.camera)),
            self._number("Seat forward", "seat_forward_cm", 1, "{:+g} cm"),
            self._number("Seat height", "seat_up_cm", 1, "{:+g} cm"),
            *self._field_of_view_items(),
            *self._screen_items(),
            self._switch("Full screen", "fullscreen"),
            self._choice("Units", "units", tuple(units), units[view.units]),
            Item("Mirrors", self._mirrors, "Low detail has no side mirrors.", self._step_mirrors),
            self._switch("Steering wheel", "rim", "Turn it off if your own is in the same place."),
            self._switch("Instruments", "hud"),
            self._switch("Radar", "radar", "It shows while another car is near."),
            *[Item("Spotter", on_or_off(audio.spotter), spotter_note, self._step_spotter)
              for audio in [audio] if audio],
            self._choice("Detail", "detail", get_args(Detail), title(view.detail), detail_note),
        ]  # fmt: skip

    def _field_of_view_items(self) -> list[Item]:
        note = "True to life works the angle out from your screen's size and distance."
        if self.view.screen_inches is None:
            to_life = lambda _: self._set(fov_deg=None, **_USUAL_SCREEN)  # noqa: E731
            return [
                Item("Field of view", "By angle", note, to_life),
                self._number("Vertical angle", "fov_deg", 1, "{:g}°", self.view.usual_fov_deg),
            ]
        return [
            Item(
                "Field of view",
                "True to life",
                note,
                lambda _: self._set(screen_inches=None, distance_cm=None, bezel_mm=0.0),
            ),
            self._number("Screen's diagonal", "screen_inches", 1, "{:g} in"),
            self._number("Eyes to screen", "distance_cm", 1, "{:g} cm"),
        ]

    def _screen_items(self) -> list[Item]:
        view, note = self.view, "Three need a window across all of them: turn on Full screen."
        if not view.triple:
            return [Item("Screens", "One", note, lambda _: self._set(triple=True))]
        angle = self._number("Side screens' angle", "side_angle_deg", 1, "{:g}°", _FACING_DEG)
        return [
            Item(
                "Screens",
                "Three",
                note,
                lambda _: self._set(triple=False, side_angle_deg=None, bezel_mm=0.0),
            ),
            angle._replace(
                value="Facing you" if view.side_angle_deg is None else angle.value,
                note="Choosing the row turns them to face you.",
                choose=lambda: self._set(side_angle_deg=None),
            ),
            *[self._number("Bezel", "bezel_mm", 1, "{:g} mm")] * (view.screen_inches is not None),
        ]

    def _number(self, label: str, name: str, size: float, form: str, unset: float = 0.0) -> Item:
        now, (low, high) = getattr(self.view, name), VIEW_RANGES[name]
        now = unset if now is None else now

        def step(way: int) -> None:
            self._set(**{name: float(min(max(now + way * size, low), high))})

        return Item(label, form.format(now), step=step)

    def _choice(
        self, label: str, name: str, values: tuple[Any, ...], shown: str, note: str = ""
    ) -> Item:
        now = getattr(self.view, name)
        return Item(label, shown, note, lambda way: self._set(**{name: beside(values, now, way)}))

    def _switch(self, label: str, name: str, note: str = "") -> Item:
        return self._choice(label, name, (False, True), on_or_off(getattr(self.view, name)), note)

    @property
    def _mirrors(self) -> str:
        return (
            "None" if not self.view.mirror else "All three" if self.view.side_mirrors else "Middle"
        )

    def _step_mirrors(self, way: int) -> None:
        middle, sides = _MIRRORS[beside(list(_MIRRORS), self._mirrors, way)]
        self._set(mirror=middle, side_mirrors=sides)

    def _step_spotter(self, _way: int) -> None:
        if audio := self.presentation.audio:
            self.presentation = self.presentation._replace(
                audio=replace(audio, spotter=not audio.spotter)
            )
            remember_seat({SPOTTER: not audio.spotter})

    def _set(self, **changes: Any) -> None:
        """The change holds for this command even if it cannot be saved."""
        view = replace(self.view, **changes)
        self.presentation = self.presentation._replace(view=view)
        if not changes.keys().isdisjoint(GEOMETRY):
            changes |= {name: getattr(view, name) for name in GEOMETRY}
        remember_seat(changes)
