import pytest
from pytest import approx  # noqa: PT013

import scalecalc

LAW = {"E": 1.7, "A": 400, "B": 1500, "alpha": 0.33, "beta": 0.35, "gamma": 1}


def true_loss(params, tokens):
    return 1.7 + 400 / params**0.33 + 1500 / tokens**0.35


@pytest.fixture
def runs(tmp_path):
    grid = [(n, n * ratio) for n in (3e7, 1e8, 3e8, 1e9) for ratio in (5, 20, 80, 320)]
    path = tmp_path / "runs.csv"
    path.write_text(
        "params,tokens,loss\n" + "".join(f"{n},{d},{true_loss(n, d)}\n" for n, d in grid)
    )
    return path


def test_json_has_the_law_behind_the_runs_and_agrees_with_the_api(answered, runs):
    result = answered("fit --form chinchilla --predict 7B 2T --predict 70B 15T", runs)
    assert result["law"] == approx(LAW, rel=1e-4)
    assert result["runs_used"] == 16
    assert all(isinstance(note, str) for note in result["notes"])
    near, far = result["predictions"]
    assert (far["params"], far["tokens"]) == (70e9, 15e12)
    assert far["low"] < far["loss"] == approx(true_loss(70e9, 15e12), rel=1e-5)
    assert far["high"] / far["low"] > near["high"] / near["low"] > 1
    (typed,) = scalecalc.fit(runs, form="chinchilla", predict=[(7e9, "2T")]).predictions
    assert {key: getattr(typed, key) for key in near} == near


def test_a_saved_fit_is_a_law_for_plan_with_its_bands(printed, answered, runs):
    assert f"{true_loss(7e9, 2e12):.3f}" in printed("fit --predict 7B 2T --save 'Our runs'", runs)
    runs.unlink()
    run = answered("plan --law 'our runs' --params 7B --tokens 2T")["run"]
    assert run["loss"] == approx(true_loss(7e9, 2e12), rel=1e-4)
    assert run["loss_range"][0] < run["loss"] < run["loss_range"][1]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--predict 70 15T", "70B"),
        ("--loss-column val", "val"),
        ("--form cubic", "chinchilla"),
        ("--save epoch", "built-in"),
    ],
)
def test_bad_options(refused, runs, options, phrase):
    assert phrase in refused(f"fit {options}", runs)


@pytest.mark.parametrize("content", [b"", b"params,tokens,loss\n1B,20B,2.5\n", b"\x89PNG\0\0\xff"])
def test_a_file_without_runs_is_refused_and_saves_nothing(refused, runs, home, content):
    runs.write_bytes(content)
    assert refused("fit --save Ours", runs).endswith(".")
    assert not home.exists()


def test_a_wandb_export_fits_like_its_tidied_table(answered, reference_data):
    exported = answered("fit", reference_data / "exports" / "wandb_runs_table_marin.csv")
    tidied = answered("fit", reference_data / "runs" / "marin_nemotron.csv")
    assert exported["runs_used"] == tidied["runs_used"]
    assert exported["law"] == approx(tidied["law"], rel=1e-3)


def test_a_sheet_with_rival_columns_asks_and_counts_what_it_skips(
    answered, refused, reference_data
):
    sheet = reference_data / "exports" / "handtyped_sheet_misfitting.csv"
    assert "C4 Eval Loss" in refused("fit", sheet)
    result = answered("fit --params-column N --tokens-column D --loss-column 'C4 Eval Loss'", sheet)
    assert "skipped" in " ".join(result["notes"]).lower()


def test_perplexities_are_named_and_fitted_as_their_logarithm(answered, refused, reference_data):
    sheet = reference_data / "exports" / "handtyped_sheet_ibm_moe.csv"
    assert "perplexit" in refused("fit", sheet)
    line = "fit --params-column Params --loss-column 'wikitext ppl' --predict 4B 200B"
    (forecast,) = answered(line, sheet)["predictions"]
    assert 2 < forecast["loss"] < 3  # its perplexities are near e^2.5


@pytest.mark.parametrize(
    ("export", "phrase"),
    [
        ("nanochat_format_nesla", "size"),
        ("nanogpt_student_overfit", "token"),
        ("wandb_chart_export_nanogpt", "xport"),
        ("wandb_history_one_run_olmo", "xport"),
    ],
)
def test_exports_that_cannot_give_a_law_say_why(refused, reference_data, export, phrase):
    assert phrase in refused("fit", reference_data / "exports" / f"{export}.csv")
