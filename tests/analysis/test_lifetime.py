"""The cheapest model over its life, against a search of every size and against calculus."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.optimize import brentq

from scalecalc import plan
from scalecalc.analysis.lifetime import lifetime

FLAT = {"mfu": "40%", "prefill_mfu": "40%", "decode_mfu": "10%"}
E, A, B, ALPHA, BETA = 1.8172, 482.01, 2085.43, 0.3478, 0.3658


def every_size(scenario):
    """Sizes that reach the run's loss, with the dollars to train each and to serve a token."""
    gain = scenario.dense_equivalent / scenario.params
    sizes = np.geomspace(scenario.params / 30, scenario.params * 30, 40_000)
    left = scenario.loss - E - A / (sizes * gain) ** ALPHA
    sizes, tokens = sizes[left > 0], (B / left[left > 0]) ** (1 / BETA)
    seconds = scenario.hosting.seconds_per_token(sizes)
    return sizes, scenario.costing.expense(sizes, tokens), seconds / 3600 * 3.5


@pytest.mark.parametrize("served", [1e9, 1e12, 1e13, 1e15])
@pytest.mark.parametrize(("params", "tokens"), [(70e9, 1.4e12), (8e9, 15e12), (175e9, 3e11)])
def test_at_flat_speeds_the_optimum_is_sardanas_root(params, tokens, served):
    result = plan(params=params, tokens=tokens, served=served, **FLAT)
    reducible, as_flops = result.run.loss - E, served * 0.4 * (0.8 / 0.4 + 0.2 / 0.1)

    def excess(log_d):
        d = np.exp(log_d)
        return B / d**BETA * (1 + BETA / ALPHA + BETA * as_flops / (3 * ALPHA * d)) - reducible

    best_tokens = np.exp(brentq(excess, 10, 60, xtol=1e-13))
    best_params = (A / (reducible - B / best_tokens**BETA)) ** (1 / ALPHA)
    assert result.serving.params == approx(best_params, rel=1e-5)


@pytest.mark.parametrize("served", np.geomspace(1e11, 1e15, 9))
@pytest.mark.parametrize("params", ["70B", "140B", "405B", "671B-A37B"])
def test_the_optimum_is_found_across_steps_in_the_serving_price(params, served):
    scenario = plan(params=params, tokens="3T", served=served).scenario
    _, training, per_token = every_size(scenario)
    life = lifetime(scenario)
    assert life.total(life.best) == approx((training + served * per_token).min(), rel=2e-3)
    assert life.best.loss == approx(scenario.loss)


@pytest.mark.parametrize(("params", "tokens"), [(8e9, 15e12), (70e9, 15e12), (30e9, 2e12)])
def test_in_flops_the_right_demand_is_where_the_slopes_balance(params, tokens):
    exchange_rate = ALPHA * A / params**ALPHA / (BETA * B / tokens**BETA)
    life = lifetime(plan(params=params, tokens=tokens, minimize="flops").scenario)
    assert life.right_demand() == approx(3 * tokens * (exchange_rate - 1), rel=0.02)


@pytest.mark.parametrize("params", ["3B", "8B", "32B", "63B", "66B", "70B", "130B", "30B-A3B"])
def test_at_the_right_demand_no_other_size_is_worth_the_change(params):
    scenario = plan(params=params, tokens="15T").scenario
    demand, (_, training, per_token) = lifetime(scenario).right_demand(), every_size(scenario)
    ours = scenario.dollars + demand * scenario.hosting.copy(scenario.params).per_token / 3600 * 3.5
    assert (training + demand * per_token).min() > 0.95 * ours


def test_a_model_too_large_for_its_tokens_is_the_right_size_at_no_demand():
    assert lifetime(plan(preset="GPT-3").scenario).right_demand() is None


def test_the_best_size_falls_smoothly_with_demand():
    life = lifetime(plan(params="70B", tokens="1.4T", minimize="flops").scenario)
    slopes = np.diff(np.log(life.best_sizes(np.geomspace(1e12, 1e15, 200))))
    assert (slopes < 0).all()
    assert np.abs(np.diff(slopes)).max() < 0.2 * np.abs(slopes).max()  # a staircase gives 1


@pytest.mark.parametrize("params", ["140B", "405B", "671B-A37B"])
def test_the_curve_of_best_sizes_follows_a_search_across_steps_in_price(params):
    scenario = plan(params=params, tokens="3T").scenario
    sizes, training, per_token = every_size(scenario)
    demands = np.geomspace(1e10, 1e15, 60)
    searched = np.array([sizes[(training + demand * per_token).argmin()] for demand in demands])
    drawn = lifetime(scenario).best_sizes(demands)
    assert (np.diff(drawn) <= 0).all()
    assert np.abs(np.log(drawn / searched)).mean() < 0.05


@pytest.mark.parametrize(("served", "winner"), [("1T", "the API"), ("100T", "your own model")])
def test_the_break_even_with_an_api(served, winner):
    result = plan(params="70B", tokens="15T", api_price=(1, 3), served=served, **FLAT)
    tokens = 15_467_172 / (0.8 * 1 + 0.2 * 3 - 0.55) * 1e6
    assert result.serving.api_break_even_tokens == approx(tokens, rel=1e-3)
    answer = result.answers["Overtraining"]
    assert "18.2T" in answer.detail
    assert f"{winner} is cheaper" in answer.sentence


def test_against_an_api_one_copy_runs_for_all_the_months_in_service():
    result = plan(params="1B", tokens="20B", api_price=(1, 1), served="10B", **FLAT)
    training, one_copy = 6 * 1e9 * 20e9 / (990e12 * 0.4) / 3600 * 3.50, 3.50 * 24 * 365.25
    assert result.serving.api_break_even_tokens == approx((training + one_copy) * 1e6, rel=1e-3)
    answer = result.answers["Overtraining"]
    assert answer.sentence == "To serve 10B tokens in 12 months, the API is cheaper, by $21k."
    assert [(each.key, each.value) for each in answer.figures[1:]] == [
        ("own", "$31k"),
        ("api", "$10k"),
    ]


def test_an_api_below_our_serving_price_always_wins():
    result = plan(params="70B", tokens="15T", api_price=(0.3, 1), **FLAT)
    assert result.serving.api_break_even_tokens is None
    assert "cheaper at any demand" in result.answers["Overtraining"].sentence


def test_a_premium_that_is_never_repaid_has_no_negative_payback():
    result = plan(params="175B", tokens="15T", unique_tokens="30B", served="10T")
    assert result.serving.saving > 0
    assert (result.serving.break_even_tokens, result.serving.payback_days) == (None, None)
    assert "payback" not in [figure.key for figure in result.answers["Overtraining"].figures]
