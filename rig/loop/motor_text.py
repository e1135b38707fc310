"""The gate's state, in the user's words."""

from drivers.safety.gate import Gate, GateState

WAITING = {
    "guardian": "Arming: waiting for the guardian.",
    "angle": "Arming: turn the wheel a little, so that it reports its angle.",
    "polarity": "Arming: finding the direction of the force. Hold the rim lightly, or let go.",
}


def describe_motor(gate: Gate, paused: bool, arming_key: str = "Enter") -> str:
    if gate.state is GateState.FAULTED:
        return f"Motor fault: {gate.cause}. Space clears the fault."
    if gate.state is GateState.DISARMED:
        return f"Motor disarmed. {arming_key} arms it."
    if paused and gate.waiting_for == "polarity":
        return "Arming: it goes on after the pause."
    if gate.waiting_for == "polarity" and gate.base.lightest_rim_kg_m2:
        return "Arming: let go of the rim, so that the base's stated torque can be checked."
    peak_nm = gate.base.peak_torque_nm
    cap = f"{gate.cap_nm:g} Nm ({gate.cap_nm / peak_nm:.0%} of a {peak_nm:g} Nm base)"
    return WAITING.get(gate.waiting_for, f"Motor armed, up to {cap}. Space disarms.")
