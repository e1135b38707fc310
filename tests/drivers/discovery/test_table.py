import json
import re
from pathlib import Path

import pytest

from calibration.hardware.open_motor import nameplate, peak_torque_nm
from calibration.profile.schema import PEDALS
from calibration.profile.vendor_layouts import vendor_layouts
from drivers.device import Identity
from drivers.discovery import table, user_tables
from drivers.input.hid.decoder import ReportDecoder
from drivers.input.hid.descriptor import parse_descriptor
from drivers.motor.protocol import UpdatePolicy
from drivers.permissions import rules as udev
from tests.drivers.discovery.device_page import generated

SAMPLES = Path(__file__).with_name("samples")
ENTRY = '[[models]]\nname = "A"\nids = ["1209:0001"]\nkind = "wheel"\n'


def model(usb_id):
    vendor_id, product_id = (int(part, 16) for part in usb_id.split(":"))
    return user_tables.lookup(Identity("", vendor_id, product_id, "evdev"))


@pytest.mark.parametrize(
    ("usb_id", "peak_nm"),
    [
        ("046d:c24f", 2.2),
        ("346e:0000", 25),
        ("046d:c272", 11),
        ("046d:c26e", 11),
        ("046d:c266", 11),
        ("3416:0301", 7),
        ("0eb7:0020", None),
    ],
)
def test_a_shared_id_counts_as_its_strongest_base_or_as_unknown(usb_id, peak_nm):
    assert model(usb_id).peak_torque_nm == peak_nm


@pytest.mark.parametrize("usb_id", ["044f:b696", "044f:b66d", "046d:c26e", "046d:c266"])
def test_an_id_that_a_direct_drive_base_shares_counts_as_direct(usb_id):
    assert model(usb_id).mechanism == "direct"


def test_every_rated_torque_names_its_source():
    rated = [one for one in table.models() if set(one.peak_torques_nm) - {"unknown"}]
    assert len(rated) > 20
    assert [one.title for one in rated if not one.torque_source] == []


def test_no_saved_profile_counts_its_base_as_weaker_than_the_first_release_did():
    """The sample holds each id's torque with none stated, and the least that could be stated."""
    first = json.loads((SAMPLES / "counted-torques-1.json").read_text())
    for usb_id in table.models_by_id():
        plate = nameplate(Identity("", *(int(part, 16) for part in usb_id.split(":")), "evdev"))
        unstated_nm, least_nm = first.get(usb_id, first["unlisted"])
        assert peak_torque_nm(plate, None) >= unstated_nm, usb_id
        assert peak_torque_nm(plate, 0.1) >= least_nm, usb_id
    assert first.keys() - table.models_by_id().keys() == {"unlisted"}


@pytest.mark.parametrize(
    ("usb_id", "title"),
    [
        ("046d:c298", "Logitech Driving Force Pro"),
        ("046d:c295", "Logitech MOMO"),
        ("046d:ca03", "Logitech MOMO"),
        ("0eb7:0011", "Fanatec CSR Elite"),
        ("11ff:3245", "PXN V10"),
        ("11ff:1212", "PXN V12"),
        ("045b:59d7", "FFBeast Wheel"),
    ],
)
def test_the_wheels_that_the_drivers_name_are_listed_and_get_udev_rules(usb_id, title):
    assert model(usb_id).title.startswith(title)
    assert model(usb_id).kind == "wheel" and udev.is_shipped(usb_id)


def test_polarity_is_given_for_the_classic_logitech_wheels_alone():
    given = {key for key, one in table.models_by_id().items() if one.polarity}
    assert given == {"046d:c29a", "046d:c299", "046d:c29b", "046d:c24f"}


def test_every_entry_is_whole():
    for one in table.models():
        assert bool(one.remedy) == (one.kind == "boot-mode" or one.also_boot_mode), one
        assert set(one.drivers) <= set(table.kernel_drivers()), one
        assert one.layout is None or one.layout in vendor_layouts(one.vendor), one
        if one.kind == "wheel":
            assert one.mechanism and one.drivers and one.peak_torques_nm, one


def test_an_unknown_driver_gets_the_cautious_policy():
    assert table.update_policy("new") == table.update_policy("logitech") == UpdatePolicy(120, None)
    assert table.update_policy("hid-universal-pidff") == UpdatePolicy(480, 30)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(ENTRY * 2, "already belongs to Acme A"), (ENTRY + "torque = 3", "unknown field `torque`")],
)
def test_a_bad_table_is_refused_by_name(tmp_path, text, cause):
    path = tmp_path / "acme.toml"
    path.write_text(f'version = 1\nmaker = "Acme"\n{text}')
    with pytest.raises(table.TableError, match=f"acme.toml.*{cause}"):
        table.load_vendors([path])


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert not stale, "run: python -m tests.drivers.discovery.device_page"


def test_the_rules_open_nothing_to_everyone_and_nothing_by_a_shared_id():
    rules = next(iter(udev.files().values()))
    assert set(re.findall(r"\b0[0-7]{3}(?=\"$|\", TAG| %S)", rules)) == {"0660", "0664"}
    assert rules.count("idVendor") == rules.count("idProduct") == rules.count('GOTO="rig_grant"')
    assert '"2341"' not in rules


@pytest.mark.reference
def test_default_layouts_name_only_controls_that_the_real_descriptors_have(reference_data):
    folder = reference_data / "descriptors"
    rows = re.findall(
        r"^\| (\S+) \(\d+\) \| (\w{4}:\w{4})", (folder / "SOURCES.md").read_text(), re.M
    )
    for name, usb_id in rows:
        if not (model(usb_id) and model(usb_id).layout):
            continue
        layout = vendor_layouts(model(usb_id).vendor)[model(usb_id).layout]
        device = ReportDecoder(
            parse_descriptor(bytes.fromhex((folder / f"{name}.hex").read_text()))
        )
        axes = layout.get("axes", {})
        assert {axes[key]["code"] for key in {"steering", *PEDALS} & set(axes)} <= set(
            device.ranges
        )
        bound = layout.get("buttons", {}).values()
        assert {hat["code"] for hat in bound if "pressed" in hat} <= set(device.ranges)
        buttons = {button["code"] for button in bound if "pressed" not in button}
        assert buttons | set(layout.get("gears", {}).get("buttons", {}).values()) <= device.buttons

    claimed = [one for one in table.models() if one.proof == "descriptor"]
    assert all(set(one.ids) & {usb_id for _, usb_id in rows} for one in claimed)
