"""A grid's cells are what `plan` gives, one by one."""

import csv
import json
import pydoc
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import scalecalc
from scalecalc import InputError
from scalecalc.cli.main import run
from scalecalc.options import builder

SHAPE = "8e9,8e9,7.5e9,32,8192,16,4096"  # half of its layers see only a window
VALUES = {
    "params": ["20M", "1B", 7e9, "70B", "405B", "30B-A3B", "300B-A30B", "671B-A37B", 7, "x2"],
    "tokens": ["1B", "300B", 2e12, "15T", "100T", 1e19, "soon"],
    "ratio": [1, 20, "200", 2000, "optimal", 1e15],
    "loss": [1.5, 1.9, 1.95, "2.1", 2.6, 4],
    "cost": [50, 1e4, "1M", "$10M", "€2M", "€30M", "£5M", 1e29],
    "gpu_hours": [10, "100k", 4e6, 1e9],
    "flops": [1e9, 1e19, "3e23", 1e26],
    "duration": ["1h", 3, "6 weeks", "3 months", 900],
    "gpus": [1, 8, 1000, "16,384", 1e6, 2.5],
    "gpu": ["H100", "A100", "B200", "no such"],
    "law": ["epoch", "muennighoff"],
    "price": [1, "2.10", "$21/node", "€3", 9.5, "unknown", 500, "2 to 4"],
    "mfu": ["auto", "25%", 0.5, 35, 1, "30 to 45%"],
    "context": [2048, "128k", 1e6, 3],
    "currency": ["EUR", "JPY"],
    "unique_tokens": ["100B", "5T", 1e4, 3e13, "none"],
    "trained": ["500B", "4T"],
    "total_params": ["100B", "1T", 70e9, 7e13, "dense"],
    "throughput": [300, 900],
    "precision": ["bf16", "fp8"],
    "serve_gpus": [1, 8],
    "serve_gpu": ["H200", "A100"],
    "mfu_range": ["20..40%", "30..60%"],
    "shape": [SHAPE],
    "preset": ["Llama 3 70B", "DeepSeek-V3", "GPT-4"],
}
MODEL, BUDGET = ("params", "tokens", "ratio", "loss"), ("cost", "gpu_hours", "flops")
RUN = (*MODEL, *BUDGET, "duration", "gpus")


def planned(options):
    try:
        plan = scalecalc.plan(**options)
    except InputError as error:
        return {"reason": str(error), "params": None, "dollars": None, "loss": None}
    return {
        "reason": None,
        **{key: getattr(plan.run, key) for key in ("params", "tokens", "loss", "flops")},
        **{key: getattr(plan.cost, key) for key in ("gpu_hours", "dollars", "days", "gpus")},
        "total_params": plan.scenario.total_params,
        "mmlu": plan.quality.mmlu,
        "dollars_per_million_tokens": plan.serving.dollars_per_million_tokens,
    }


@st.composite
def requests(draw):
    keys = [
        *draw(st.lists(st.sampled_from((*MODEL, *BUDGET)), min_size=1, max_size=2, unique=True)),
        *draw(st.lists(st.sampled_from(("duration", "gpus")), max_size=2, unique=True)),
        *draw(st.lists(st.sampled_from(list(VALUES)[len(RUN) :]), max_size=3, unique=True)),
    ]
    several = [key for key in keys if VALUES[key][1:]]
    varied = draw(st.lists(st.sampled_from(several), min_size=1, max_size=2, unique=True))
    sides = {
        key: draw(st.lists(st.sampled_from(VALUES[key]), min_size=2, max_size=5, unique=True))
        for key in varied
    }
    return sides, {key: draw(st.sampled_from(VALUES[key][:5])) for key in keys if key not in sides}


def whole(*keys, **fixed):
    return {key: VALUES[key] for key in keys}, fixed


@settings(max_examples=150)
@given(requests())
@example(whole("params", "tokens"))
@example(whole("params", "tokens", duration="3 months", unique_tokens="5T"))
@example(whole("params", "duration"))
@example(whole("cost", "duration", price=3))
@example(whole("cost", "loss"))
@example(whole("cost", "price"))
@example(whole("price", "params", tokens="2T", currency="EUR", serve_gpu="H200"))
@example(whole("price", "mfu", cost="€2M"))
@example(whole("mfu", "context", cost="$5M", shape=SHAPE, ratio=100))
@example(whole("mfu", "unique_tokens", duration="3 months"))
@example(whole("params", "total_params", cost="$5M", law="muennighoff"))
@example(whole("params", "context", total_params="100B", tokens="2T"))
@example(whole("price", "mfu", preset="Llama 3 70B"))
@example(whole("price", "unique_tokens", preset="GPT-4"))
@example(whole("ratio", preset="GPT-4", trained="500B"))
@example(whole("gpus", "duration"))
@example(whole("gpu", "law", cost="€2M"))
@example(whole("params", "tokens", preset="Llama 3 70B"))
@example(whole("tokens", "gpus", params="70B", trained="4T", throughput=900))
@example(({"tokens": [1e12, 15e12], "gpus": [64, 512]}, {"preset": "Llama 3 70B"}))
def test_every_cell_is_what_plan_gives(asked):
    sides, fixed = asked
    cells = [dict(zip(sides, values, strict=True)) for values in product(*sides.values())]
    expected = [planned(fixed | cell) for cell in cells]
    if all(each["reason"] for each in expected):
        with pytest.raises(InputError, match=re.escape(expected[0]["reason"])):
            scalecalc.grid(**sides, **fixed)
        return
    rows = scalecalc.grid(**sides, **fixed).rows
    for row, cell, figures in zip(rows, cells, expected, strict=True):
        assert row["inputs"] == cell
        for key, figure in figures.items():
            is_number = isinstance(figure, float)
            assert row[key] == (pytest.approx(figure, rel=1e-7) if is_number else figure), (
                key,
                cell,
            )


def test_a_presets_gpus_follow_each_cells_speed():
    scalecalc.plan(params="70B", tokens="2T", duration=20, save="In 20 days")
    fixed = {"preset": "In 20 days", "params": "70B", "duration": "3 months"}
    expected = [scalecalc.plan(mfu=mfu, **fixed).cost.gpus for mfu in (0.25, 0.35)]
    assert scalecalc.grid(mfu=[0.25, 0.35], **fixed)["gpus"].tolist() == expected


def test_cost_by_hand_on_arrays():
    sizes, tokens = np.array([7e9, 70e9]), np.geomspace(1e12, 1e13, 3)
    grid = scalecalc.grid(params=sizes, tokens=tokens, mfu="40%", price=2)
    assert grid["dollars"] == pytest.approx(6 * np.outer(sizes, tokens) / (990e12 * 0.4 * 3600) * 2)
    assert scalecalc.grid(params=range(10**9, 4 * 10**9, 10**9))["loss"].shape == (3,)


SIZES, SPEEDS = np.geomspace(1e8, 1e12, 50), np.linspace(0.2, 0.6, 50)


@pytest.mark.parametrize(
    "options",
    [
        {"params": SIZES, "tokens": 1000 * SIZES},
        {"mfu": SPEEDS, "context": range(1024, 51_200, 1024), "cost": "$5M"},
        {"mfu": SPEEDS, "price": 10 * SPEEDS, "preset": "Llama 3 70B"},
        {"params": SIZES, "unique_tokens": 100 * SIZES, "cost": "$5M"},
        {"params": SIZES, "total_params": SIZES, "tokens": "5T"},  # half are impossible
        {"params": SIZES, "loss": np.linspace(1.5, 3, 50)},  # and here, the first are
    ],
)
def test_a_large_grid_builds_a_scenario_for_its_corners_at_most(monkeypatch, options):
    built = []
    monkeypatch.setattr(
        "scalecalc.api.grid.build", lambda *args: built.append(args) or builder.build(*args)
    )
    assert np.isfinite(scalecalc.grid(**options)["days"]).mean() > 0.5
    assert len(built) <= 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": "7B"}, "one or two options"),
        ({"params": [1e9], "tokens": [1e12], "gpus": [8]}, "not --params, --tokens, --gpus"),
        ({"params": []}, "at least one value"),
        ({"params": range(10**15)}, "up to 100,000 cells"),
        ({"params": np.ones(400), "tokens": np.ones(400)}, "not 160,000"),
        ({"params": np.ones((2, 2))}, "flat list"),
        ({"params": ["7B", None]}, "flat list"),
        ({"params": ["7B", "8B"], "colour": 3}, "no option called colour"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        scalecalc.grid(**options)


def test_help_shows_the_keywords():
    text = pydoc.render_doc(scalecalc.grid)
    assert "unique_tokens=None" in text
    assert "unique_tokens: How much distinct text" in text


def printed(capsys, line):
    assert run(["grid", *line.split()]) == 0
    return capsys.readouterr().out


def test_json_has_a_row_a_cell_and_an_impossible_one_says_why(capsys):
    rows = json.loads(printed(capsys, "--params 1B 70B --loss 1.95 2.3 --json"))["rows"]
    assert [row["params"] for row in rows] == [None, 1e9, 70e9, 70e9]
    assert "A 1B model cannot go below loss" in rows[0]["reason"]
    assert rows[1].keys() >= {"params", "tokens", "loss", "gpu_hours", "dollars", "days"}


def test_csv_has_real_numbers_in_the_currency(capsys):
    line = "--params 7B 70B --tokens 2T 15T --mfu 40% --currency EUR --rate 0.5 --price 2 --csv"
    header, *rows = csv.reader(printed(capsys, line).splitlines())
    assert header == ["Cost, EUR", "2T tokens", "15T tokens"]
    assert rows[1][0] == "70B parameters"
    assert float(rows[1][2]) == pytest.approx(2 * 4_419_192)


def test_an_impossible_cell_is_blank_in_csv_and_explained_in_text(capsys):
    line = "--params 1B 70B --loss 1.95 --show days"
    assert printed(capsys, f"{line} --csv").splitlines()[1] == "1B parameters,"
    assert "1B parameters: A 1B model cannot go below loss" in printed(capsys, line)


def test_losses_on_different_data_get_no_common_range(capsys):
    text = printed(capsys, "--law epoch muennighoff --params 7B --show loss")
    assert text.startswith("These losses do not compare.")
