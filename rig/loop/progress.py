"""A drive's state, put together for the supervisor."""

from drivers.safety.gate import Gate, GateState
from rig.loop.drive import Drive
from rig.protocol.drive_config import Progress
from sim.channels import TICK_HZ

WAITING = {
    "guardian": "Arming: waiting for the guardian.",
    "angle": "Arming: turn the wheel a little, so that it reports its angle.",
    "polarity": "Arming: finding the direction of the force. Hold the rim lightly, or let go.",
}


def report_progress(drive: Drive, message: bytes) -> Progress:
    feedback, gate = drive.host.feedback, drive.host.rig.gate
    race = drive.world.race
    return Progress(
        frame=message,
        frames=drive.timeline.frame,
        incidents=race.incidents.tolist() if race else [],
        motor=_describe(gate, drive.paused) if gate else "",
        fault=gate.cause if gate else "",
        clipped_share=feedback.clipped_ticks / feedback.armed_ticks
        if feedback.armed_ticks
        else None,
        lost_time_s=drive.schedule.lost_ticks / TICK_HZ,
        strength=feedback.tuner.feel.strength,
        suggested_strength=feedback.headroom.suggested_strength(),
        feel_changed=feedback.tuner.changed,
    )


def _describe(gate: Gate, paused: bool) -> str:
    if gate.state is GateState.FAULTED:
        return f"Motor fault: {gate.cause}. Space clears the fault."
    if gate.state is GateState.DISARMED:
        return "Motor disarmed. Enter arms it."
    if paused and gate.waiting_for == "polarity":
        return "Arming: it goes on after the pause."
    if gate.waiting_for == "polarity" and gate.base.lightest_rim_kg_m2:
        return "Arming: let go of the rim, so that the base's stated torque can be checked."
    peak_nm = gate.base.peak_torque_nm
    cap = f"{gate.cap_nm:g} Nm ({gate.cap_nm / peak_nm:.0%} of a {peak_nm:g} Nm base)"
    return WAITING.get(gate.waiting_for, f"Motor armed, up to {cap}. Space disarms.")
