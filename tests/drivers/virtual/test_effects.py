"""Each effect against its formula, and the timing that the kernel leaves to a uinput device."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.virtual.effects import GameEffect, condition_force, timed_force
from drivers.virtual.playback import EffectTable, GameCommand
from tests.drivers.virtual import formulas

MS = 1_000_000
CLOSE = 1e-4  # of full force


def table_after(*commands):
    """Each is a time in ms, what, a slot, and a value or an effect."""
    table = EffectTable()
    for time_ms, what, slot, given_with in commands:
        field = "effect" if what == "upload" else "value"
        table.apply(GameCommand(round(time_ms * MS), what, slot, **{field: given_with}))
    return table


def force_at(table, time_ms):
    now_ns = round(time_ms * MS)
    times = ((each, each.elapsed_ms(now_ns)) for each in table.playback(now_ns).playing)
    return sum(timed_force(each, ms) for each, ms in times if ms is not None)


@pytest.mark.parametrize("kind", formulas.TIMED)
@given(data=st.data(), count=st.integers(1, 3))
def test_a_timed_effect_matches_its_formula_from_before_its_start_to_after_its_end(
    kind, data, count
):
    effect = data.draw(formulas.timed_effects(kind))
    table = table_after((0, "upload", 3, effect), (10, "play", 3, count))
    span_ms = 1.1 * count * (effect.delay_ms + (effect.length_ms or 2000))
    for step in range(40):
        since_ms = round(span_ms * step / 40) + 0.123457  # off every edge, where either is right
        expected = formulas.timed_share(effect, count, since_ms)
        assert force_at(table, 10 + since_ms) == pytest.approx(expected, abs=CLOSE)


@pytest.mark.parametrize("kind", formulas.RESISTING)
@given(condition=formulas.conditions, direction=formulas.directions)
def test_a_condition_matches_its_formula_whatever_its_direction(kind, condition, direction):
    effect = GameEffect(kind, direction=direction, condition=condition)
    for tenths in range(-10, 11):
        expected = formulas.condition_share(kind, condition, tenths / 10)
        assert condition_force(effect, tenths / 10) == pytest.approx(expected, abs=CLOSE)


@pytest.mark.parametrize(("direction", "share"), [(0x4000, 1), (0xC000, -1), (0, 0), (0x8000, 0)])
def test_a_quarter_turn_is_left(direction, share):
    table = table_after(
        (0, "upload", 0, GameEffect("constant", 32767, direction)), (0, "play", 0, 1)
    )
    assert force_at(table, 5) == pytest.approx(share, abs=1e-9)


def test_an_update_restarts_the_length_and_keeps_a_waves_phase():
    saw = GameEffect("saw_up", 32767, length_ms=100, period_ms=80)
    table = table_after((0, "upload", 0, saw), (0, "play", 0, 1), (60, "upload", 0, saw))
    assert force_at(table, 140) == pytest.approx(0.5)
    assert force_at(table, 161) == 0.0


@pytest.mark.parametrize("ending", [(50, "play", 0, 0), (50, "erase", 0, 0), (50, "lost", 0, 0)])
def test_an_update_never_restarts_what_was_stopped_or_has_run_out(ending):
    push = GameEffect("constant", 9000, length_ms=100)
    start = [(0, "upload", 0, push), (0, "play", 0, 1)]
    assert force_at(table_after(*start, (60, "upload", 0, push)), 70)
    assert not force_at(table_after(*start, ending, (60, "upload", 0, push)), 70)
    assert not force_at(table_after(*start, (101, "upload", 0, push)), 110)


def test_what_the_kernel_lets_through_unchecked_does_no_harm():
    push = GameEffect("constant", 32767, length_ms=1)
    table = table_after(
        (0, "play", 90, 1), (0, "erase", 7, 0), (0, "gain", 0, 2**31 - 1), (0, "autocenter", 0, -5),
        (0, "upload", 0, push), (0, "play", 0, 2**31 - 1),
    )  # fmt: skip
    playback = table.playback(0)
    assert (playback.gain, playback.autocenter, force_at(table, 10**9)) == (1.0, 0.0, 1.0)


def test_a_game_that_erases_its_effects_and_stays_keeps_its_gain():
    table = table_after(
        (0, "opened", 0, 0), (1, "gain", 0, 0), (2, "opened", 0, 0), (3, "closed", 0, 0),
        (4, "upload", 0, GameEffect("constant")), (5, "erase", 0, 0),
    )  # fmt: skip
    assert table.playback(6 * MS).gain == 0.0
