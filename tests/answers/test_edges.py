"""Runs that sit right on a threshold or a limit."""

import pytest

from scalecalc import InputError, plan
from scalecalc.answers import cost, export
from scalecalc.core import settings


@pytest.mark.parametrize("options", [{}, {"params": "300B"}, {"unique_tokens": "2T"}])
def test_a_run_of_exactly_1e25_is_not_above_the_eus_line(options):
    answer = cost.answer(plan(flops=1e25, **options).scenario)
    assert "EU" not in " ".join(export.remarks(answer))


@pytest.mark.parametrize(
    "constants", ["1.8,1e150,1e150,0.001,0.001,10", "0,1e-150,1e-150,5,5,10", "0,482,2085,5,5,10"]
)
def test_a_law_whose_loss_is_outside_the_loss_limits_is_refused(constants):
    with pytest.raises(InputError):
        plan(params="70B", tokens="15T", constants=constants)


def test_total_parameters_stay_within_their_fields_limit():
    with pytest.raises(InputError):
        plan(preset="DeepSeek-V3", params="100T")


def test_finding_the_mfu_says_that_the_cost_was_released():
    change = settings.CLAIMED_HOURS.enter(plan(params="8B", cost="$1M").scenario, "1M")
    assert "no longer cost" in change.notice


def test_optimum_is_read_as_optimal():
    assert plan(flops=1e24, ratio="optimum").scenario.is_optimal


def test_a_cap_far_past_the_limit_on_data_shows_no_infinity():
    result = plan(params="700B", tokens="15T", unique_tokens="10B", max_params="60B")
    assert "∞" not in " ".join(result.notes)
