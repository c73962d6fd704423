import pytest
from msgspec.structs import replace

from scalecalc import plan
from scalecalc.answers import compare, pinned
from scalecalc.answers.grid import listed, values_in
from scalecalc.scenario import pins

# At 40% MFU and $2 an hour, 6·N·D costs this much for each billion parameters on a trillion tokens.
DOLLARS = 6e21 / (990e12 * 0.4 * 3600) * 2


def run(params, tokens, **options):
    return plan(params=params, tokens=tokens, **{"mfu": "40%", "price": 2} | options).scenario


def among(present, **named):
    return replace(present, pins=tuple(replace(pin, name=name) for name, pin in named.items()))


def row(answer, label):
    return next(cells[1:] for cells in answer.table.rows if cells[0].startswith(label))


def points(answer):
    (plot,) = answer.plots
    return *plot.marks, *plot.backdrop


@pytest.mark.parametrize(
    ("present", "other", "sentence"),
    [
        (("70B", "2T"), ("7B", "2T"), "This run is the best model, but costs $1.06M more than A."),
        (("500B", "200B"), ("50B", "1T"), "A is best: better than this run, for $421k less."),
        (
            ("70B", "1T"),
            ("7B", "10T"),
            "This run is best: a better model than A, for the same $589k.",
        ),
    ],
)
def test_the_headline_says_which_is_best(present, other, sentence):
    assert compare.answer(among(run(*present), A=run(*other))).sentence == sentence


def test_the_same_model_for_less():
    answer = compare.answer(among(run("70B", "1T"), A=run("70B", "1T", price=1)))
    assert answer.sentence == "A is best: as good as this run, for $295k less."
    assert row(answer, "Verdict")[1] == "best"


def test_predicted_costs_on_two_chips_can_be_too_close_to_call():
    b200 = run("70B", "15T", gpu="B200", price=4.8, mfu="auto")
    answer = compare.answer(among(run("70B", "15T", price=2.1, mfu="auto"), B200=b200))
    assert answer.sentence.endswith("too close to call on cost; B200 ends sooner.")
    assert "poor value" not in row(answer, "Verdict")


def test_an_unmeasured_gpu_never_leads_a_tie_and_is_flagged_where_its_model_is_better():
    other = run("70B", "1T", gpu="MI300X", price=0.2, mfu="auto")
    answer = compare.answer(among(run("70B", "1T"), A=other))
    assert answer.sentence.startswith("This run is the sure choice: A is as good")
    answer = compare.answer(among(run("7B", "1T"), A=other))
    assert answer.subline.warning
    assert "no measurements on MI300X" in answer.subline.text


def test_a_run_is_never_compared_with_itself():
    alone = pins.pin(run("70B", "1T")).scenario
    assert compare.answer(alone).table.header == ("", "70B on 1T")
    assert not compare.answer(alone).plots
    answer = compare.answer(among(run("70B", "1T"), A=run("7B", "1T"), B=run("70B", "1T")))
    assert answer.table.header == ("", "B", "A")
    assert [point.label for point in points(answer)] == ["B", "A"]


def test_each_pin_has_one_colour_on_the_plot_and_its_column():
    scenario = among(run("70B", "1T"), A=run("7B", "1T"), B=run("13B", "1T"))
    answer = compare.answer(scenario)
    colours = ["run", *(pinned.colour(scenario, pin) for pin in reversed(scenario.pins))]
    assert len(set(colours)) == 3
    assert [point.role for point in points(answer)] == colours
    assert list(answer.table.colours[1:]) == colours


def test_losses_on_other_data_are_never_set_side_by_side():
    answer = compare.answer(among(run("70B", "2T"), A=run("7B", "2T", law="muennighoff")))
    (plot,) = answer.plots
    assert plot.y.label.startswith("MMLU")
    assert all(0.25 < point.y < 1 for point in (*plot.marks, *plot.backdrop))
    assert row(answer, "Loss")[1] == "other data"
    assert "Match its loss" not in [offer.label for offer in answer.table.column_offers[2]]


def test_with_no_common_measure_only_the_cost_is_ranked():
    answer = compare.answer(among(run("70B", "2T"), A=run("175B", "300B", law="muennighoff")))
    assert answer.sentence == "A is the cheapest, at $442k."


def test_money_is_in_the_present_currency():
    present = run("70B", "1T", currency="EUR", rate=0.5, price=1)
    answer = compare.answer(among(present, A=run("7B", "1T")))
    place = [cells[0] for cells in answer.table.rows].index("Cost, EUR")
    assert answer.table.values[place][1:] == pytest.approx([35 * DOLLARS, 3.5 * DOLLARS])
    assert "$" not in f"{answer.prose}{answer.table.rows}"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("7B, 13B, and 70B", ["7B", "13B", "70B"]),
        ("7B,13B,", ["7B", "13B"]),
        ("7B 13B", ["7B", "13B"]),
        ("8,64", ["8", "64"]),
        ("1,024, 2,048", ["1,024", "2,048"]),
        ("1,5B; 2,5B", ["1,5B", "2,5B"]),
        ("30 days 6 weeks", ["30 days", "6 weeks"]),
        ("CHF 2M", ["CHF 2M"]),
        ("$21 per 4 GPUs", ["$21 per 4 GPUs"]),
        ("$1M $2M", ["$1M", "$2M"]),
    ],
)
def test_typed_lists(text, values):
    assert list(values_in(text, "params")) == values


def test_a_name_with_a_comma_survives_a_list():
    for names in (("H100, spot", "B200"), ("this and that",), ("TPU v5p",)):
        assert values_in(listed(names), "gpu") == names
