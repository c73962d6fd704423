"""What each tab says of runs whose answers are known. Only figures and key phrases are fixed."""

import re

import pytest
from msgspec.structs import replace

from scalecalc import plan
from scalecalc.answers import (
    abilities,
    allocation,
    cost,
    cost_folds,
    every_tab,
    gpu_rows,
    loss,
    overtraining,
    summary,
)
from scalecalc.answers.pinned import against_pins
from scalecalc.answers.plot import SERIES, Point
from scalecalc.export.text import remarks, tables
from scalecalc.library import catalogue, known_models
from scalecalc.models.hardware import Cluster
from scalecalc.scenario import pins

FLAT = {"mfu": "40%", "prefill_mfu": "40%", "decode_mfu": "10%", "weight_bits": 16}


def said(answer):
    cells = (cell for table in tables(answer) for row in table.rows for cell in row)
    return " | ".join([answer.sentence, *remarks(answer), *cells, *answer.lines])


def assert_says(answer, *phrases):
    text = said(answer)
    assert not [phrase for phrase in phrases if phrase not in text], text


def fold(answer, key):
    return next(each for each in answer.folds if each.key == key).build()


def warnings(answer):
    return [caveat for caveat in answer.caveats if caveat.warning]


def pinning(scenario, baseline):
    return replace(scenario, pins=pins.pin(baseline).scenario.pins)


def test_loss_perplexity_and_what_doubling_buys(typed):
    answer = loss.answer(typed(preset="Chinchilla"))
    assert_says(answer, "1.974", "0.157", "52%", "48%", "0.017")
    assert "perplexity 7.2" in answer.figures[0].help
    assert not warnings(answer)


def test_kaplans_laws_for_gpt3(typed):
    folds = loss.answer(typed(preset="GPT-3")).folds
    (kaplan,) = (fold for fold in folds if "Kaplan" in fold.title)
    assert_says(kaplan.build(), "1.604", "1.638", "1.764")


def test_limited_data_says_what_it_discounts(typed):
    assert_says(loss.answer(typed(params="7B", tokens="4T", unique_tokens="1T")), "4 times")
    assert_says(loss.answer(typed(params="700B", tokens="1T", unique_tokens="1T")), "too large")


def test_the_printed_chinchilla_optimum_and_the_rule_of_20_are_two_named_things(typed):
    answer = allocation.answer(typed(flops=5.88e23, law="chinchilla"))
    figures = {figure.key: figure for figure in answer.figures}
    assert "20 : 1" in figures["twenty"].label
    assert figures["twenty"].amounts == pytest.approx((70e9, 1.4e12))
    assert figures["dense"].amounts == pytest.approx((32.49e9, 3.016e12), rel=4e-4)
    assert_says(answer, "32.5B", "45×")  # 5.88e23 over the fitted 1.3e22


@pytest.mark.parametrize(
    ("preset", "verdict"),
    [
        ("GPT-3", "12× fewer"),
        ("BLOOM", "10× fewer"),
        ("PaLM", "14× fewer"),
        ("Gopher", "19× fewer"),
        ("LLaMA 7B", "7.1× more"),
        ("Llama 2 7B", "14× more"),
        ("Llama 3 8B", "94× more"),
    ],
)
def test_real_models_against_the_rule_of_20(typed, preset, verdict):
    assert_says(fold(allocation.answer(typed(preset=preset)), "rules"), verdict)


def test_a_long_run_is_not_called_waste_but_given_the_demand_that_it_suits(typed):
    unstated = overtraining.answer(typed(preset="Llama 3 8B", minimize="flops"))
    assert_says(unstated, "right size if you will serve about 190T")  # 3·D·(5.22 − 1)
    assert not unstated.ideas
    stated = overtraining.answer(typed(preset="Llama 3 8B", served="1M", minimize="flops"))
    assert_says(stated, "33.8B", "11.4T")
    assert_says(overtraining.answer(typed(preset="Llama 3 8B", served="1M", **FLAT)), "$1.45M")


def test_a_mixture_is_judged_by_its_dense_equivalent_under_a_dense_law(typed):
    scenario = typed(preset="DeepSeek-V3")
    assert_says(loss.answer(scenario), "671B-A37B is about as good as a dense 176B", "1.908")
    assert_says(allocation.answer(scenario), "671B-A37B", "Best dense model")


def test_a_known_models_cost_stands_beside_what_its_run_took(typed):
    scenario = typed(preset="Llama 3 70B", mfu="40%")
    answer = cost.answer(scenario)
    assert_says(answer, "$15.5M", "4.42M", "180 days", "6.4M", "we predict 30%")
    assert_says(fold(answer, "published"), "27.8%")  # by its exact 70.55B
    assert_says(summary.answer(scenario), "6.4M", "$22.4M")
    assert not warnings(answer)
    (predict,) = (offer for caveat in answer.caveats for offer in caveat.offers)
    assert predict.edit(scenario).scenario.mfu == pytest.approx(0.302, abs=0.005)


def test_typed_ranges_give_the_likely_cost_and_time(typed):
    answer = cost.answer(typed(params="70B", tokens="15T", mfu="30 to 45%", price="$2 to $4"))
    assert_says(answer, "$7.9M to $24M", "160 to 240 days")


def test_a_sparse_peak_is_spotted_and_the_dense_one_offered(typed):
    scenario = typed(params="70B", tokens="15T", peak=1979)
    (warning,) = warnings(cost.answer(scenario))
    assert warning.offers[0].edit(scenario).scenario.cluster.tflops == 990
    for gpu in catalogue.gpus():
        assert "twice" not in said(cost.answer(replace(scenario, cluster=Cluster(gpu))))


@pytest.mark.parametrize(
    ("options", "phrase", "gpus"),
    [
        ({"params": "671B-A37B", "tokens": "1B", "gpus": 64}, "just to hold", 135),
        ({"params": "70B", "tokens": "15T", "gpus": 64}, "over a year", 2018),
    ],
)
def test_a_cluster_that_is_too_small_says_so_and_offers_enough(typed, options, phrase, gpus):
    scenario = typed(**options, mfu="40%")
    (warning,) = warnings(cost.answer(scenario))
    assert phrase in warning.text
    fixed = warning.offers[0].edit(scenario).scenario
    assert (fixed.run, fixed.gpus) == (scenario.run, gpus)


def test_a_gpu_with_no_price_shows_no_cost(typed):
    scenario = typed(params="70B", tokens="15T", gpu="H20")
    for tab, answer in every_tab.answers(scenario).items():
        assert "$" not in (answer.sentence.partition(". ")[0] if tab == "Cost" else said(answer))
        assert not [figure for figure in answer.figures if "$" in figure.value + figure.note]


def test_a_row_of_the_gpu_table(typed):
    rows = gpu_rows.table(typed(params="70B", tokens="15T", mfu="40%")).rows
    assert rows[0][-3:] == ("$15.5M", "180 days", "–")
    slower = 990 * 0.51 / (312 * 0.66)  # the typed speed carries over as a ratio to the prediction
    assert rows[1][0] == "A100 80GB"
    assert rows[1][-3:] == (
        f"${4.419192 * slower * 2:.1f}M",
        f"{179.8 * slower:.0f} days",
        f"${3.5 / slower:.2f}",
    )


def test_the_programme_its_energy_and_the_legal_lines(typed):
    answer = cost_folds.programme(typed(preset="Llama 3 70B", multiplier=3, mfu="40%"))
    assert_says(answer, "$46.4M", "3,400 MWh", "1,310 t", "8.81T")
    assert "California" not in said(replace(answer, lines=()))  # at 6% of its threshold
    assert plan(preset="Llama 3 70B").cost.tokens_to_threshold["California SB 53"] == pytest.approx(
        223e12, rel=1e-3
    )


def same_loss(answer):
    return [idea for idea in answer.ideas if "has this loss" in idea.text]


@pytest.mark.parametrize(
    ("options", "phrases", "size"),
    [
        ({"preset": "Chinchilla"}, ["If you serve", "30.8B", "4.7T", "2.24T"], 30.82e9),
        ({"preset": "Llama 3 8B", "served": "1M"}, ["keep this size", "33.8B"], None),
        ({"preset": "GPT-3", "served": "1T"}, ["both to train and to serve"], "smaller"),
        ({"params": "30.8B", "tokens": "4.7T", "served": "10T"}, ["about the right size"], None),
        ({"preset": "Chinchilla", "max_params": "30B"}, ["30B", "4.98T"], 30e9),
        ({"preset": "Chinchilla", "max_params": "8B"}, ["To fit", "2.024", "1.974"], None),
        ({"preset": "Chinchilla", "served": "1B", "serve_gpus": 1}, ["32B"], 32e9),
        ({"preset": "Chinchilla", "served": "1B", "serve_gpus": 1, "weight_bits": 8}, [], 64e9),
        ({"params": "700B", "tokens": "15T", "unique_tokens": "10B"}, ["data runs out"], None),
    ],
)
def test_overtraining_outcomes_and_size_caps(typed, options, phrases, size):
    scenario = typed(**FLAT | options)
    answer = overtraining.answer(scenario)
    assert_says(answer, *phrases)
    if size is None:
        assert not same_loss(answer)
        return
    (idea,) = same_loss(answer)
    advised = idea.offer.edit(scenario).scenario
    assert advised.loss == pytest.approx(scenario.loss)
    if size == "smaller":
        assert advised.params < scenario.params
        assert advised.flops < scenario.flops
    else:
        assert advised.params == pytest.approx(size, rel=4e-4)
    assert not same_loss(overtraining.answer(advised))


def test_a_size_cap_applies_to_all_the_experts(typed):
    scenario = typed(params="80B-A10B", tokens="1T", law="moe-8", served="1B", max_params="64B")
    (idea,) = same_loss(overtraining.answer(scenario))
    advised = idea.offer.edit(scenario).scenario
    assert (advised.params, advised.total_params) == pytest.approx((8e9, 64e9))


def test_a_gap_in_loss_is_given_as_the_compute_and_dollars_that_buy_it(typed):
    scenario = pinning(typed(loss=1.95, mfu="40%"), typed(loss=1.97, mfu="40%"))
    # Along the frontier, reducible loss falls as C^−αβ/(α+β).
    factor = ((1.97 - 1.8172) / (1.95 - 1.8172)) ** (1 / 0.3478 + 1 / 0.3658)
    dollars = 6 * 117.4e9 * 2.109e12 * (1 - 1 / factor) / (990e12 * 0.4 * 3600) * 3.5
    answer = against_pins(loss.answer, scenario)
    assert_says(answer, "0.020 lower", f"{factor:.1f}×", f"${dollars / 1e6:.3g}M", "−0.020")


def ghosts(answer):
    marks = (mark for plot in answer.plots for mark in (*plot.backdrop, *plot.marks))
    return [mark for mark in marks if isinstance(mark, Point) and mark.role in SERIES]


def test_a_pin_gives_figures_their_difference_and_plots_their_ghost(typed):
    runs = (typed(params="70B", tokens=tokens, mfu="40%") for tokens in ("30T", "15T"))
    answer = against_pins(cost.answer, pinning(*runs))
    assert all("+100%" in figure.difference for figure in answer.figures)
    assert [ghost.y for ghost in ghosts(answer)] == pytest.approx([179.8], rel=4e-4)


def test_losses_on_different_data_are_never_subtracted_or_overlaid(typed):
    scenario = pinning(typed(preset="Chinchilla", law="kaplan"), typed(preset="Chinchilla"))
    for question in (loss.answer, allocation.answer):
        answer = against_pins(question, scenario)
        assert "0.281" not in said(answer)  # 1.97388 − 1.69297
        assert_says(answer, "not compare")
        assert not ghosts(replace(answer, plots=[p for p in answer.plots if p.in_loss]))


@pytest.mark.parametrize("task", ["easy", "hard"])
def test_an_illustration_gets_no_headline_and_no_price(typed, task):
    answer = abilities.answer(typed(cost="$1M", task=task, target_score="85%"))
    assert answer.sentence == abilities.answer(typed(cost="$1M")).sentence
    assert "$" not in said(answer)
    assert "illustration" in answer.plots[0].title


@pytest.mark.parametrize("model", known_models.closed_models(), ids=lambda model: model.name)
def test_nothing_that_rests_on_a_closed_models_size_looks_like_a_fact(typed, model):
    scenario = typed(preset=model.name)
    answers = every_tab.answers(scenario)
    assert "Epoch AI's estimate" in answers["Summary"].subline.text
    assert "serving" not in [figure.key for figure in answers["Summary"].figures]
    for idea in (*answers["Summary"].ideas, *answers["Overtraining"].ideas):
        assert idea.offer.edit(scenario).scenario.run == scenario.run
    assert answers["Overtraining"].sentence.startswith("If ")
    for tab in ("Loss", "Allocation", "Overtraining"):
        assert "size is secret" in answers[tab].subline.text


EVERYDAY = [
    *({"preset": model.name} for model in known_models.every_model()),
    *({"cost": 10.0**exponent} for exponent in range(2, 11)),
    *({"cost": 10.0**exponent, "duration": "3 months"} for exponent in range(2, 11, 2)),
]


@pytest.mark.parametrize(
    "limits",
    [{}, {"max_params": "8 GPUs", "served": "100T"}, {"unique_tokens": "2T", "mfu": "35%"}],
)
def test_everyday_answers_fit_on_a_line_and_summary_has_no_jargon(typed, limits):
    for options in EVERYDAY:
        answers = every_tab.answers(typed(**options, **limits))
        del answers["Training settings"]  # a fold, whose lines wrap
        for answer in answers.values():
            assert len(answer.sentence) <= 78, answer.sentence
            assert not [text for text in answer.prose if len(text) > 140]
        first = answers["Summary"]
        cards = (f"{figure.label} {figure.value} {figure.note}" for figure in first.figures)
        shown = " ".join([*first.prose, *cards])
        assert not re.search(r"FLOP|MFU|\b(loss|epochs|dense|sparsity)\b|\de-?\d", shown), shown
