"""Paddles and buttons, and which of two identical devices is which."""

from collections.abc import Callable

from calibration.guided.readings import NONE, Axis, Prompt, Readings
from calibration.guided.session import Session, spoken
from calibration.profile.binding import bind
from calibration.profile.layering import controls_in
from calibration.profile.schema import WHEEL_KEY, Action, Button
from drivers.device import Identity

ASKS: dict[Action, str] = {
    "shift_up": "Pull the paddle or lever that shifts UP.",
    "shift_down": "Pull the paddle or lever that shifts DOWN.",
    "arm": "Press the button that is to ARM and disarm the force feedback.",
    "pause": "Press the button that is to PAUSE.",
    "reset": "Press the button that is to RESET the car onto the track.",
    "nitrous": "Press the button for NITROUS.",
    "flashback": "Press the button for a FLASHBACK.",
    "starter": "Press the button for the STARTER.",
    "feel_up": "Press the button that is to RAISE a feel setting while driving.",
    "feel_down": "Press the button that is to LOWER a feel setting while driving.",
    "marker": "Press the button that is to set a MARKER in the log.",
    "feel_next": "Press the button that is to choose the NEXT feel setting.",
    "abs_up": "Press the button for MORE ABS.",
    "abs_down": "Press the button for LESS ABS.",
    "traction_up": "Press the button for MORE TRACTION CONTROL.",
    "traction_down": "Press the button for LESS TRACTION CONTROL.",
    "bias_forward": "Press the button that is to move the BRAKE BIAS FORWARD.",
    "bias_back": "Press the button that is to move the BRAKE BIAS BACK.",
    "fire": "Press the button that is to FIRE an item, set off a hazard and cue the pit crew.",
    "next_item": "Press the button that is to choose the NEXT ITEM.",
}
NO_BUTTON = (
    "No button has arrived. Linux passes on only the first 80 buttons of most devices and drops "
    "the rest. If this is a later one, quit and add --raw-hid with the device's USB id."
)
PULLED = 0.45  # of an axis's range: a hat moves by half of it


def teach_button(action: Action, session: Session) -> None:
    readings = session.readings
    taken, spare = session.draft.taught_channels(axes=False), spare_axes(session)
    taught_axes = session.draft.taught_channels(axes=True)
    lever = [channel for channel, role in taught_axes.items() if role == ("gears",)]
    readings.ask(Prompt("push", action, ASKS[action], ((NONE, "I have none"),), NO_BUTTON))
    for _ in readings.watch():
        # Only a button that is let go again counts: some devices keep a switch on for ever.
        for channel in [one for one in readings.pressed if one not in readings.down]:
            if channel not in taken:
                where = f"{channel.device.name}, button {channel.code}"
                return session.teach(
                    ("buttons", action), channel.device, Button(channel.code), where
                )
            readings.note = f"That one is taken: {spoken(taken[channel][-1])}."
        pulled = (one for one in spare() if abs(one.excursion) >= PULLED)
        if axis := next((one for one in pulled if one.channel not in lever), None):
            identity, code = axis.channel
            button = _follow_pull(readings, axis)
            return session.teach(
                ("buttons", action), identity, button, f"{identity.name}, axis {code}"
            )
    return None


def spare_axes(session: Session) -> Callable[[], list[Axis]]:
    """Return a function that lists the axes that neither steer nor are pedals."""
    draft = session.draft
    profile = draft.profile
    used = {draft.channel(pedal.device, pedal.code) for pedal in profile.axes.pedals().values()}
    used.add(session.steering_channel())
    return lambda: [axis for channel, axis in session.readings.axes.items() if channel not in used]


def _follow_pull(readings: Readings, axis: Axis) -> Button:
    farthest = axis.level
    for _ in readings.watch():
        farthest = max(farthest, axis.level, key=lambda level: abs(level - axis.baseline))
        if abs(axis.excursion) < PULLED / 3.0:
            break
    return Button(axis.channel.code, released=round(axis.baseline), pressed=round(farthest))


def tell_ports_apart(session: Session) -> None:
    readings, draft = session.readings, session.draft
    while undecided := bind(draft.profile, draft.identities).undecided:
        key, candidates = next(iter(undecided.items()))
        roles = [
            spoken(role[-1])
            for role, control in controls_in(draft.tables)
            if control.get("device", WHEEL_KEY) == key
        ]
        text = f"Identical devices have changed ports. Move the {(roles or [key])[0].upper()}."
        readings.mark_baselines()
        readings.ask(Prompt("press", (roles or [key])[0], text))
        moved = next(
            one for _ in readings.watch() for one in _stirring(readings) if one in candidates
        )
        draft.set(("devices", key, "port"), moved.port)
        session.tell(f"{key.capitalize()}: {moved.name} on port {moved.port}.")
        readings.ask(Prompt("release", (roles or [key])[0], "Let go."))
        next(_ for _ in readings.watch() if moved not in _stirring(readings))
        if key in bind(draft.profile, draft.identities).undecided:
            session.tell("Those devices report no USB port, so they cannot be told apart.")
            return


def _stirring(readings: Readings) -> list[Identity]:
    axes = [channel for channel, axis in readings.axes.items() if abs(axis.excursion) > 0.15]
    return [channel.device for channel in (*axes, *readings.down.intersection(readings.pressed))]
