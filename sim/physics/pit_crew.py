"""The pit crew's game: a press on each cue shortens a stop, and a mistimed one lengthens it."""

from sim.channels import PIT_PRESSES, PIT_TASKS
from sim.compiler.kernel import kernel
from sim.maths import random_at
from sim.physics.state import Body, PitCrew

NO_PRESS, PERFECT, GOOD, FUMBLED = range(len(PIT_PRESSES))
TASKS = len(PIT_TASKS) - 1
FIRST_CUE_S, CUES_APART_S = 0.8, 0.6  # The last falls within the shortest stop that can be had.
CUE_VARIES_S = 0.08  # so that the rhythm cannot be learnt
PERFECT_WITHIN_S, GOOD_WITHIN_S, OPEN_WITHIN_S = 0.06, 0.15, 0.22
PERFECT_SAVES, GOOD_SAVES, FUMBLE_COSTS = 0.06, 0.03, 0.08  # shares of the stop


@kernel
def stand_down(crew: PitCrew) -> None:
    crew.task = crew.pressed = crew.last_press = 0
    crew.saved = crew.cue_in_s = 0.0


@kernel
def judge_press(crew: PitCrew, off_s: float) -> None:
    if off_s <= PERFECT_WITHIN_S:
        crew.last_press, crew.saved = PERFECT, crew.saved + PERFECT_SAVES
    elif off_s <= GOOD_WITHIN_S:
        crew.last_press, crew.saved = GOOD, crew.saved + GOOD_SAVES
    else:
        crew.last_press, crew.saved = FUMBLED, crew.saved - FUMBLE_COSTS
    crew.presses += 1


@kernel
def work(body: Body, seed: int) -> None:
    """Once a frame of a stop. Only the first press for each task counts; without one, none does."""
    crew, damage = body.crew, body.damage
    crew.task, crew.cue_in_s = 0, 0.0
    for task in range(TASKS, 0, -1):
        cue_s = FIRST_CUE_S + (task - 1) * CUES_APART_S
        cue_s += CUE_VARIES_S * random_at(task, damage.pit_stops, seed)
        if damage.pit_elapsed_s <= cue_s + OPEN_WITHIN_S:
            crew.task, crew.cue_in_s = task, cue_s - damage.pit_elapsed_s
    if crew.task > crew.pressed and body.inputs.fire > body.last_inputs.fire:
        crew.pressed = crew.task
        judge_press(crew, abs(crew.cue_in_s))
