"""Real questions, each answered within five edits or clicks of a first launch."""

import pytest


@pytest.fixture
def user(user):
    yield user
    assert user.actions <= 5


def test_what_do_2048_h100s_train_in_30_days(user):
    user.type("GPUs", "2,048")
    user.type("Duration", "30 days")
    assert "140B parameters and 2.5T tokens" in user.sentence


def test_what_does_10m_buy_and_what_would_20m_add(user):
    user.type("Cost", "$10M")
    assert user.figures["Your run"] == "197B × 3.45T"
    user.click("Pin to compare")
    user.type("Cost", "$20M")
    assert user.figures["Your run"] == "281B × 4.83T"
    assert "+43%, +40% vs pin" in user.screen


def test_what_does_matching_chinchilla_cost_at_30b(user):
    user.type("Parameters", "30B")
    user.menu("Edit", "Match the loss of", "Chinchilla 70B")
    assert user["Tokens"] == "4.98T"
    assert "$2.2M, against its $1.44M" in user.notice
    assert "An 8B model cannot go below" in user.type("Parameters", "8B").error.text


def test_how_many_gpus_for_45_days_and_what_cost_over_a_range_of_mfu(user):
    for name, text in {
        "Parameters": "70B",
        "Tokens": "15T",
        "Deadline": "45",
        "Utilization (MFU)": "30 to 45%",
    }.items():
        user.type(name, text)
    user.show("Cost")
    assert user.figures["To finish in 45 days"] == "4,092 GPUs"
    assert user.figures["Cost"] == "$13.7M to $20.6M"


def test_which_size_serves_10t_tokens_and_when_does_it_pay_back(user):
    user.pick("Chinchilla")
    user.show("Overtraining")
    assert "30.8B parameters on 4.7T tokens" in user.sentence
    assert user.figures["Pays back after"] == "2.24T tokens"


def test_what_is_best_for_1e25_flops_with_2t_unique_tokens(user):
    user.type("Compute, FLOPs", "1e25")
    user.click("Experts, model config, limited data")
    user.type("Unique tokens", "2T")
    assert "273B parameters and 6.11T tokens" in user.sentence


def test_are_deepseeks_gpu_hours_plausible(user):
    user.pick("DeepSeek-V3")
    user.type("GPU-hours", "2.664M")
    user.follow("Keep the run and find the MFU")
    user.show("Cost")
    assert "34.6% MFU, within the 14% to 38%" in user.screen


def test_how_many_more_tokens_until_llama_3_crosses_the_eus_line(user):
    user.pick("Llama 3 70B")
    user.show("Cost")
    user.click("Programme, energy, legal limits")
    assert "8.81T to go" in user.screen
