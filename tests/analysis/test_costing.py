"""One costing: every tab prices a run, and its serving, alike."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from scalecalc import plan
from scalecalc.analysis import advice, cost, quotes
from scalecalc.analysis.lifetime import lifetime
from scalecalc.answers import every_tab
from scalecalc.models import roofline
from scalecalc.models.shape import Shape
from scalecalc.scenario import edits, settings

LLAMA_8B = Shape("Llama 3.1 8B", 8.03e9, 8.03e9, 7.505e9, 32, 8192.0)


def llama_8b(context, **options):
    scenario = edits.use_shape(plan(params="8B", tokens="15T", **options).scenario, LLAMA_8B)
    return settings.CONTEXT.enter(scenario.scenario, context).scenario


def test_a_long_context_costs_the_same_on_every_tab():
    scenario = llama_8b(131_072, mfu="40%")
    dollars = 148.1e9 * 15e12 / (990e12 * 0.4 * 3600) * 3.5
    assert scenario.dollars == approx(dollars, rel=4e-4)
    assert lifetime(scenario).training(scenario) == approx(scenario.dollars)
    assert quotes.quotes(scenario)[scenario.row_index].dollars == approx(scenario.dollars)
    assert advice.advice(scenario).dense.dollars == approx(scenario.dollars)
    answers = every_tab.answers(scenario)
    for tab in ("Summary", "Allocation", "Cost"):
        assert "$5.45M" in answers[tab].sentence
    assert "$5.45M to train" in " ".join(answers["Overtraining"].folds[-1].build().lines)


@pytest.mark.parametrize("context", [2048, 8192, 131_072, 1_000_000])
def test_a_config_only_refines_the_cost_of_its_size(context):
    plain = plan(params="8B", tokens="15T", context=context).cost.dollars
    assert plain == approx(llama_8b(context).dollars, rel=0.15)


def test_the_serving_price_shown_is_the_runs_own():
    result = plan(params="70B", tokens="15T", prefill_mfu="40%", decode_mfu="10%", served="1T")
    at_peak = 2 * 70e9 / 990e12 / 3600 * 3.5 * 1e6
    assert result.serving.params > 100e9  # whose price is not the one wanted
    assert result.serving.dollars_per_million_input == approx(at_peak / 0.4)
    assert result.serving.dollars_per_million_output == approx(at_peak / 0.1)
    assert result.serving.dollars_per_million_tokens == approx(0.55, rel=1e-3)
    for tab in ("Summary", "Overtraining"):
        shown = {figure.key: figure.value for figure in result.answers[tab].figures}
        assert shown["serving"] == "$0.55"


@pytest.mark.parametrize("gpu", ["h100-sxm", "b200", "A100 80GB"])
@pytest.mark.parametrize("params", ["1B", "32B", "63B", "70B", "405B", "30B-A3B", "1T-A32B"])
def test_the_serving_count_is_the_cheapest_that_fits(params, gpu):
    result = plan(params=params, tokens="10T", gpu=gpu)
    run, chip, bits = result.scenario, result.scenario.cluster.gpu, result.scenario.hosting.bits
    cache = run.costing.cache_elements(run.params, 5000)
    attention = run.costing.attention_flops(run.params, 4000)
    sizes = run.params, run.sparsity
    model, prices = roofline.Roofline(chip, bits, *sizes, cache, attention, 4000, 1000), {}
    for count in 2.0 ** np.arange(12):
        if run.total_params * bits / 8 <= 0.8 * count * chip.memory_gb * 1e9:
            reading, writing = model.gpu_seconds(count)
            prices[count] = (0.8 * reading + 0.2 * writing) / 0.7 / 3600 * chip.price * 1e6
    assert result.serving.gpus == min(prices, key=prices.get)
    assert result.serving.dollars_per_million_tokens == approx(min(prices.values()))


def test_a_closed_models_range_includes_the_doubt_in_its_compute():
    scenario = plan(preset="GPT-4", mfu="40%").scenario
    ends = np.array([8.2e24, 4.4e25]) / (990e12 * 0.4 * 3600) * 3.5
    assert cost.likely_expense(scenario) == approx(tuple(ends))


def test_no_count_of_gpus_is_below_what_holds_the_model():
    result = plan(params="30B-A3B", tokens="1B", gpus=4)
    assert result.cost.gpus_for_deadline == math.ceil(30e9 * 16 / 80e9) == 6
    (offer,) = result.answers["Cost"].subline.offers
    assert offer.edit(result.scenario).scenario.gpus == 6


@pytest.mark.parametrize(
    "options", [{}, {"serve_gpus": 8}, {"decode_mfu": "10%"}, {"max_params": "4 GPUs"}]
)
@pytest.mark.parametrize("params", ["70B", "30B-A3B"])
def test_many_sizes_are_priced_as_each_one_is(params, options):
    hosting = plan(params=params, tokens="10T", **options).scenario.hosting
    sizes = np.geomspace(1e5, 1e13, 60)
    each = [hosting.copy(size).per_token for size in sizes.tolist()]
    assert hosting.seconds_per_token(sizes) == approx(each, rel=1e-12)
