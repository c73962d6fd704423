"""Runs on a threshold or a limit, and inputs that bear on one another."""

import pytest
from msgspec.structs import replace

from scalecalc import InputError, plan
from scalecalc.answers import abilities, allocation, cost, loss
from scalecalc.answers.pinned import against_pins
from scalecalc.answers.plot import Shade
from scalecalc.export.text import remarks
from scalecalc.scenario import assumptions, edits, pins, serving_settings, settings
from scalecalc.scenario.givens import Field


@pytest.mark.parametrize("options", [{}, {"params": "300B"}, {"unique_tokens": "2T"}])
def test_a_run_of_exactly_1e25_is_not_above_the_eus_line(options):
    answer = cost.answer(plan(flops=1e25, **options).scenario)
    assert "EU" not in " ".join(remarks(answer))


@pytest.mark.parametrize(
    "constants", ["1.8,1e150,1e150,0.001,0.001,10", "0,1e-150,1e-150,5,5,10", "0,482,2085,5,5,10"]
)
def test_a_law_whose_loss_is_outside_the_loss_limits_is_refused(constants):
    with pytest.raises(InputError):
        plan(params="70B", tokens="15T", constants=constants)


def test_total_parameters_stay_within_their_fields_limit():
    with pytest.raises(InputError):
        plan(preset="DeepSeek-V3", tokens="10T", ratio=0.1)


def test_finding_the_mfu_says_that_the_cost_was_released():
    change = settings.CLAIMED_HOURS.enter(plan(params="8B", cost="$1M").scenario, "1M")
    assert "no longer cost" in change.notice


def test_optimum_is_read_as_optimal():
    assert plan(flops=1e24, ratio="optimum").scenario.is_optimal


def test_a_cap_far_past_the_limit_on_data_shows_no_infinity():
    result = plan(params="700B", tokens="15T", unique_tokens="10B", max_params="60B")
    assert "∞" not in " ".join(result.notes)


def test_a_measured_throughput_stays_with_the_size_that_it_was_measured_on():
    result = plan(cost="10M", mfu="40%", throughput=200)
    assert result.run.params == pytest.approx(196.9e9, rel=1e-3)
    assert result.run.tokens / result.cost.gpu_hours / 3600 == pytest.approx(200)


def test_no_option_fails_on_givens_that_another_mends():
    plan(cost="10M", save="Budget")
    assert plan(preset="Budget", gpu="H20", price=2).cost.dollars == pytest.approx(10e6)
    assert "no price" in " ".join(plan(preset="Budget", gpu="H20").notes)


def test_an_alternative_keeps_the_total_that_was_typed():
    before = plan(tokens="2T", cost="1M").scenario
    for offer in settings.PARAMS.enter(before, "671B-A37B").offers:
        assert offer.edit(before).scenario.total_params == pytest.approx(671e9)


def test_holding_a_field_keeps_exact_flops():
    scenario = plan(shape="8e9,8e9,7.5e9,32,8192,0,0", context="32k", tokens="2T").scenario
    held = edits.hold(edits.hold(scenario, Field.DOLLARS).scenario, Field.LOSS).scenario
    assert (held.run, held.dollars) == (scenario.run, scenario.dollars)


@pytest.mark.parametrize(
    ("options", "setting", "text", "said"),
    [
        ({"served": "500T"}, serving_settings.TOKENS_OUT, "500", "500T →"),
        ({"max_params": "8B"}, serving_settings.SERVE_GPUS, "1", "1 GPU, not in 8B"),
    ],
)
def test_a_serving_input_never_replaces_another_in_silence(options, setting, text, said):
    assert said in setting.enter(plan(params="70B", **options).scenario, text).notice


def test_a_pin_is_scored_on_the_task_in_view():
    pinned = pins.pin(plan(params="70B").scenario).scenario
    own = replace(pinned.abilities.tasks[0], name="Ours", key="")
    scenario = assumptions.put_task(settings.PRICE.enter(pinned, "$2").scenario, own).scenario
    (score,) = against_pins(abilities.answer, scenario).figures
    assert (score.label, score.difference) == ("Ours", "same as pin")


def test_a_task_is_chosen_and_edited_by_options():
    task, *_ = plan(flops=1e24, task="hard", task_constants="0.9,50,0.1,0").abilities.tasks
    assert (task.name, task.score) == ("Hard task (maths)", pytest.approx(0.9 - 50 * 1e24**-0.1))


def test_matching_a_loss_frees_the_budget():
    change = pins.match_loss(plan(cost="10M").scenario, plan(flops=5.88e23).scenario)
    assert change.scenario.flops == pytest.approx(5.88e23)


@pytest.mark.parametrize(
    ("params", "tokens", "shaded"),
    [("1B", "20B", False), ("9B", "10T", True), ("9B", "300B", True)],
)
def test_a_run_is_in_the_shade_just_when_it_is_beyond_the_fitted_ones(params, tokens, shaded):
    scenario = plan(params=params, tokens=tokens).scenario
    for plot in (*loss.answer(scenario).plots, *allocation.answer(scenario).plots):
        (shade,) = (m for m in (*plot.backdrop, *plot.marks) if isinstance(m, Shade) and m.outside)
        assert (shade.low < plot.run.x < shade.high) != shaded


def test_where_the_optimum_itself_is_absurd_the_way_out_is_the_rule_of_thumb():
    scenario = plan(flops=1e24, constants="1.4,21.7,881197,0.138,0.67").scenario
    (offer,) = (offer for caveat in allocation.answer(scenario).caveats for offer in caveat.offers)
    assert offer.edit(scenario).scenario.ratio == pytest.approx(20)
