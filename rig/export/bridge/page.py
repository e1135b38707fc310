"""A bridge's log as one HTML page that needs no other file."""

import time
from pathlib import Path

import numpy as np

from calibration.cert.report.page import render_template
from calibration.cert.report.plots import svg_base64
from rig.export.bridge import figures, plots
from rig.log.arrays import Log
from rig.protocol.bridge_frame import NOTABLE_CLIPPING
from rig.protocol.frame import GATE_STATES
from rig.text.times import format_time


def bridge_page(log: Log) -> str:
    clipping = figures.clipping(log)
    over_time = plots.over_time(figures.timeline(log), float(log["cap_nm"].max()))
    return render_template(
        Path(__file__).with_name("page.html"),
        log=log,
        game=log.metadata.get("game", "?"),
        started=time.strftime("%Y-%m-%d %H:%M", time.localtime(log.started_unix_ns // 10**9)),
        length=format_time(float(log["time_s"][-1])),
        clipping=clipping,
        notable=NOTABLE_CLIPPING,
        high_nm=clipping and float(np.percentile(clipping.asked_nm, 99)),
        strength=float(log["strength"][-1]),
        rate=figures.update_rate(log),
        uses=figures.effect_uses(log),
        delays=figures.delays_ms(log),
        fades=figures.count_starts(log["game_presence"] == 0),
        faults=figures.count_starts(log["gate"] == GATE_STATES.index("faulted")),
        over_time=svg_base64(over_time),
        histogram=clipping and svg_base64(plots.torque_histogram(clipping)),
    )
