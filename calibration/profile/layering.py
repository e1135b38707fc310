"""Lays the user's profile over the defaults of the devices that are plugged in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import msgspec
from msgspec.structs import replace

from calibration.profile.binding import bind, bind_devices, steering_key
from calibration.profile.defaults import Layout, identity_of, layout_for
from calibration.profile.document import Document, Table
from calibration.profile.schema import ACTIONS, PEDALS, WHEEL_KEY, Device, Profile, Wheel
from calibration.profile.vendor_layouts import merged
from drivers.device import Identity
from drivers.discovery.scan import Found
from drivers.safety.gate import SAFE_CAP_NM

Role = tuple[str, ...]  # the keys that lead to one control's table, such as axes, brake
ROLES: tuple[Role, ...] = (
    *(("axes", name) for name in ("steering", *PEDALS)),
    *(("buttons", action) for action in ACTIONS),
    ("gears",),
)
STEERING: Role = ("axes", "steering")
ANY_WHEEL_KEYS = ("range_deg", "max_torque_nm", "force_curve")


def own_profile(user: Document) -> Profile:
    """Check a file, and return what it says by itself, whatever is plugged in."""
    own = user.convert(_completed(user))
    _require_devices(user, own)
    return replace(own, source=user.name)


def layer(user: Document, present: Sequence[Identity | Found]) -> Profile:
    own = own_profile(user)
    identities = [identity_of(device) for device in present]
    binding = bind_devices(own.devices, identities)
    devices = dict(own.devices)
    keys = {identity: key for key, identity in binding.devices.items()}
    reserved = {one for candidates in binding.undecided.values() for one in candidates}
    layouts = _layouts([one for one in present if identity_of(one) not in reserved])
    controls = dict(controls_in(user.tables))
    notes = [binding.question] if binding.undecided else []

    owner = controls.get(STEERING, {}).get("device", WHEEL_KEY)
    stand_in = _steerer(layouts)
    if owner in binding.missing and stand_in:
        # Another wheel is in use, so bindings to what is not plugged in would leave it dead.
        controls = {
            role: control
            for role, control in controls.items()
            if control.get("device", WHEEL_KEY) not in binding.missing
        }
        devices = {key: device for key, device in devices.items() if key not in binding.missing}
    elif owner in devices and owner in binding.devices:
        stand_in = binding.devices[owner]
    elif owner in devices:
        stand_in = None

    defaults: dict[Role, Table] = {}
    wheel: Table = {}
    for identity, layout in layouts.items():
        if _steers(layout) and identity != stand_in:
            continue
        key = keys.get(identity) or free_key(layout.kind, devices)
        offered = {
            role: control | {"device": key}
            for role, control in controls_in(layout.tables)
            if role == STEERING or not (layout.guessed and (role in defaults or identity in keys))
        }
        defaults |= offered
        if offered:
            devices.setdefault(key, Device.of(identity))
        if _steers(layout):
            wheel = layout.tables.get("wheel", {})
        if layout.guessed and identity not in keys:
            notes.append(f"The controls of {identity.name} are not known. Run `rig calibrate`.")

    tables = _assemble(_overlay(defaults, controls, user.tables.get("unbound", [])))
    profile = replace(
        user.convert(tables), devices=devices, feel=own.feel, safety=own.safety, unbound=own.unbound
    )
    steerer = bind(profile, identities).devices.get(steering_key(profile) or "")
    is_stand_in = steerer is not None and (
        owner in binding.missing or steerer.transport == "emulated"
    )
    facts = _facts_for(user, own.wheel, steerer, notes)
    if is_stand_in and facts.usb_id is None:
        facts = replace(facts, range_deg=None, force_curve=())
    facts = msgspec.convert(wheel | msgspec.to_builtins(facts), Wheel)
    return replace(profile, wheel=facts, notes=tuple(notes))


def controls_in(tables: Table) -> Iterator[tuple[Role, Table]]:
    for role in ROLES:
        control = tables
        for key in role:
            control = control.get(key, {})
        if control:
            yield role, control


def free_key(kind: str, taken: Iterable[str]) -> str:
    names = (kind if number == 1 else f"{kind}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _completed(user: Document) -> Table:
    """An axis may be tuned without being bound. Give it a code, so that the rest is checked."""
    axes = user.tables.get("axes")
    if not isinstance(axes, dict):
        return user.tables
    codes = {name: {"code": 0} for name, axis in axes.items() if isinstance(axis, dict)}
    return merged({"axes": codes}, user.tables)


def _require_devices(user: Document, own: Profile) -> None:
    for role, control in controls_in(user.tables):
        if control.get("device", WHEEL_KEY) not in (WHEEL_KEY, *own.devices):
            name = control["device"]
            raise user.error([*role, "device"], f"there is no [devices.{name}]. Add it")


def _layouts(present: Sequence[Identity | Found]) -> dict[Identity, Layout]:
    """Bases come first, since separate pedals are used in place of a base's pedal port."""
    layouts = {identity_of(one): layout for one in present if (layout := layout_for(one))}
    return dict(sorted(layouts.items(), key=lambda item: (not _steers(item[1]), item[1].guessed)))


def _steers(layout: Layout) -> bool:
    return "steering" in layout.tables.get("axes", {})


def _steerer(layouts: dict[Identity, Layout]) -> Identity | None:
    able = [identity for identity, layout in layouts.items() if _steers(layout)]
    return min(able, key=lambda identity: layouts[identity].kind != "wheel", default=None)


def _overlay(
    defaults: dict[Role, Table], controls: dict[Role, Table], unbound: list[str]
) -> dict[Role, Table]:
    rebound = {
        role: control for role, control in controls.items() if "code" in control or len(role) == 1
    }
    taken = {use for role, control in rebound.items() for use in uses(role, control)}
    kept = {
        role: control | controls.get(role, {})
        for role, control in defaults.items()
        if role not in rebound and taken.isdisjoint(uses(role, control))
    }
    return {role: control for role, control in (kept | rebound).items() if role[-1] not in unbound}


def uses(role: Role, control: Table) -> set[tuple[str, bool, int]]:
    """Return the device, whether it is an axis, and the code, of all that a control reads."""
    device = control.get("device", WHEEL_KEY)
    if role != ("gears",):
        return {(device, role[0] == "axes" or "pressed" in control, control["code"])}
    axes = {(device, True, control[key]) for key in ("column_code", "row_code") if key in control}
    return axes | {(device, False, code) for code in control.get("buttons", {}).values()}


def _assemble(controls: dict[Role, Table]) -> Table:
    tables: Table = {}
    for (*section, name), control in controls.items():
        (tables.setdefault(section[0], {}) if section else tables)[name] = control
    return tables


def _facts_for(user: Document, wheel: Wheel, steerer: Identity | None, notes: list[str]) -> Wheel:
    """Keep what was learnt of one base away from every other."""
    if wheel.usb_id is None:
        for key in user.tables.get("wheel", {}):
            if key not in ANY_WHEEL_KEYS:
                raise user.error(["wheel", key], f"this belongs to one base. {_sign(steerer)}")
        return wheel
    if steerer and wheel.is_for(steerer):
        return wheel
    if steerer:
        notes.append(
            f"The force settings in {user.name} were saved for another wheel or driver, and are "
            f"not used on {steerer.name}. Run `rig calibrate`."
        )
    lower_cap = wheel.max_torque_nm is not None and wheel.max_torque_nm < SAFE_CAP_NM
    return Wheel(max_torque_nm=wheel.max_torque_nm if lower_cap else None)


def _sign(steerer: Identity | None) -> str:
    if steerer is None:
        return "Add its usb_id under [wheel], and its serial if it has one"
    serial = f" and serial = {msgspec.json.encode(steerer.serial).decode()}"
    lines = f'usb_id = "{steerer.usb_id}"{serial if steerer.serial else ""}'
    return f"If that is {steerer.name}, add {lines} under [wheel]"
