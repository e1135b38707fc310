"""A drive's state, put together for the supervisor."""

from rig.loop.drive import Drive
from rig.loop.motor_text import describe_motor
from rig.loop.player import Player
from rig.protocol.drive_config import Progress, SecondPlayer
from sim.channels import TICK_HZ


def report_progress(drive: Drive, message: bytes) -> Progress:
    feedback, gate = drive.host.feedback, drive.host.rig.gate
    return Progress(
        frame=message,
        frames=drive.timeline.frame,
        incidents=drive.incidents,
        motor=describe_motor(gate, drive.paused) if gate else "",
        fault=gate.cause if gate else "",
        clipped_share=feedback.clipped_ticks / feedback.armed_ticks
        if feedback.armed_ticks
        else None,
        lost_time_s=drive.schedule.lost_ticks / TICK_HZ,
        strength=feedback.tuner.feel.strength,
        suggested_strength=feedback.headroom.suggested_strength(),
        feel_changed=feedback.tuner.changed,
        second=_second_player(drive.players[1], drive.paused) if drive.players[1:] else None,
    )


def _second_player(player: Player, paused: bool) -> SecondPlayer:
    gate = player.rig.gate
    motor = describe_motor(gate, paused, "The ] key") if gate else ""
    return SecondPlayer(motor, gate.cause if gate else "", player.feedback.tuner.changed)
