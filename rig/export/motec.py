"""MoTeC's .ld, with its laps in an .ldx. There is no official description of either."""

import struct
import time
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from rig.export.motec_channels import MotecChannel, motec_channels
from rig.log.arrays import Log, LogError
from sim.channels import FRAME_HZ

HEADER_BYTES, EVENT_BYTES, VENUE_BYTES, VEHICLE_BYTES = 1762, 1154, 1100, 260
_VENUE_AT = HEADER_BYTES + EVENT_BYTES
_VEHICLE_AT = _VENUE_AT + VENUE_BYTES
_RECORDS_AT = _VEHICLE_AT + VEHICLE_BYTES
_RECORD = struct.Struct("<4I4H4h32s8s12s40x")
_FIRST_ID, _FLOAT_KIND, _SAMPLE_BYTES = 0x2EE1, 7, 4
MAX_FILE_BYTES = (1 << 32) - 1  # pointers have 32 bits


def write_motec(log: Log, rows: slice, car_index: int, path: Path, markers_path: Path) -> None:
    # The format has no timestamps, so through a gap each channel holds its last value.
    held = np.append(np.maximum(np.diff(log["frame"][rows].astype(np.int64)), 1), 1)
    channels = list(motec_channels(log, rows, log.world.entries[car_index].car))
    per_frame = [channel.values.size // len(held) for channel in channels]
    counts = [int(held.sum()) * samples for samples in per_frame]
    data_at = _RECORDS_AT + len(channels) * _RECORD.size
    if data_at + _SAMPLE_BYTES * sum(counts) > MAX_FILE_BYTES:
        raise LogError(f"{log.path} is too long for an .ld file, which holds 4 GB. Use --lap.")

    with path.open("wb") as file:
        file.write(_head(log, car_index, len(channels), data_at))
        for index, (channel, count) in enumerate(zip(channels, counts, strict=True)):
            rate_hz, is_last = FRAME_HZ * per_frame[index], index == len(channels) - 1
            file.write(_record(channel, index, is_last, data_at, count, rate_hz))
            data_at += _SAMPLE_BYTES * count
        for channel in channels:
            file.write(np.repeat(channel.values, held, axis=0).astype("<f4").tobytes())
    row_times_s = (np.cumsum(held) - held) / FRAME_HZ
    _markers(log, rows, row_times_s.tolist()).write(markers_path, "utf-8", xml_declaration=True)


def _head(log: Log, car_index: int, channel_count: int, data_at: int) -> bytes:
    """Offset 1502 stays 0. It marks a log as "Pro", a feature that MoTeC licenses."""
    car, track = log.world.entries[car_index].car, log.world.track
    started = time.localtime(log.started_unix_ns // 10**9)
    head = bytearray(_RECORDS_AT)
    for offset, layout, *values in (
        (0, "<I4x2I", 0x40, _RECORDS_AT, data_at),
        (36, "<I", HEADER_BYTES),
        (64, "<HII8sHHI", 1, 1_000_000, 1, b"ADL", 420, 0xADB0, channel_count),
        (94, "16s", time.strftime("%d/%m/%Y", started).encode()),
        (126, "16s", time.strftime("%H:%M:%S", started).encode()),
        (158, "64s", _text(log.metadata.get("driver", ""), 64)),
        (222, "64s", _text(car.name, 64)),
        (350, "64s", _text(track.name, 64)),
        (1572, "64s", _text(f"rig {log.metadata.get('rig_version', '')}", 64)),
        (HEADER_BYTES, "64s", _text(log.path.stem, 64)),
        (HEADER_BYTES + 64, "64s", _text(log.metadata.get("mode", ""), 64)),
        (HEADER_BYTES + 1152, "<H", _VENUE_AT),
        (_VENUE_AT, "64s", _text(track.name, 64)),
        (_VENUE_AT + 1098, "<H", _VEHICLE_AT),
        (_VEHICLE_AT, "64s", _text(car.name, 64)),
        (_VEHICLE_AT + 192, "<I", round(car.body.mass_kg)),
    ):
        struct.pack_into(layout, head, offset, *values)
    return bytes(head)


def _record(
    channel: MotecChannel, index: int, is_last: bool, data_at: int, count: int, rate_hz: int
) -> bytes:
    at = _RECORDS_AT + index * _RECORD.size
    return _RECORD.pack(
        at - _RECORD.size if index else 0, 0 if is_last else at + _RECORD.size, data_at, count,
        _FIRST_ID + index, _FLOAT_KIND, _SAMPLE_BYTES, rate_hz,
        0, 1, 1, 0,  # shift, multiplier, scale and decimals that leave a value as it is
        _text(channel.name, 32), b"", _text(channel.unit, 12),
    )  # fmt: skip


def _markers(log: Log, rows: slice, row_times_s: list[float]) -> ElementTree.ElementTree:
    """Put a beacon at each crossing of the line, to the microsecond, so that lap times agree."""
    running_s = log["lap_time_s"]
    crossings_s: list[float] = []
    fastest: tuple[float, int] | None = None
    for lap in log.laps:
        if not rows.start <= lap.rows.start < lap.rows.stop < rows.stop:
            continue
        last = lap.rows.stop - 1
        start_s = row_times_s[last - rows.start] - running_s[last]
        if start_s > (crossings_s[-1] if crossings_s else 0.0) + 1 / FRAME_HZ:
            crossings_s.append(start_s)  # the end of the run up to the line
        crossings_s.append(start_s + lap.time_s)
        if lap.valid and (not fastest or lap.time_s < fastest[0]):
            fastest = (lap.time_s, len(crossings_s))

    add = ElementTree.SubElement
    root = ElementTree.Element(
        "LDXFile", Locale="English_United Kingdom.1252", DefaultLocale="C", Version="1.6"
    )
    layers = add(root, "Layers")
    group = add(add(add(layers, "Layer"), "MarkerBlock"), "MarkerGroup", Name="Beacons", Index="3")
    for number, time_s in enumerate(crossings_s, 1):
        name, time_us = f"Manual.{number}", f"{time_s * 1e6:.0f}"
        add(group, "Marker", Version="100", ClassName="BCN", Name=name, Flags="77", Time=time_us)
    details = add(layers, "Details")
    add(details, "String", Id="Total Laps", Value=str(len(crossings_s) + 1))
    if fastest:
        minutes, milliseconds = divmod(round(fastest[0] * 1000), 60_000)
        add(details, "String", Id="Fastest Time", Value=f"{minutes:02}:{milliseconds / 1000:06.3f}")
        add(details, "String", Id="Fastest Lap", Value=str(fastest[1]))
    ElementTree.indent(root)
    return ElementTree.ElementTree(root)


def _text(text: str, field_bytes: int) -> bytes:
    """Return ASCII that leaves room for its NUL. Accents are dropped."""
    letters = unicodedata.normalize("NFKD", text)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain.encode("ascii", "replace")[: field_bytes - 1]
