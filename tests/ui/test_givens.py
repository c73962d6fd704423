"""The rules of the sidebar, through the keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from scalecalc.ui.widgets.field import SettingField


@pytest.fixture
def llama(user, flat_speed):
    user.type("Parameters", "70B")
    user.type("Tokens", "15T")
    return user


def test_the_first_launch_is_a_budget_at_its_best_split(user):
    assert user.givens == {"Cost": "$1M", "Tokens / parameter": "optimal", "GPUs": "1,024"}
    assert user.sentence.startswith(f"$1M trains a {user['Parameters']} model on {user['Tokens']}")


def test_two_fields_give_the_other_six(llama):
    others = ("Tokens / parameter", "Compute, FLOPs", "GPU-hours", "Cost", "Duration")
    assert [llama[name] for name in others] == ["214", "6.3e24", "4.42M", "$15.5M", "180 days"]


def test_typing_in_a_given_keeps_the_other(llama):
    llama.type("Parameters", "8B")
    assert llama.givens == {"Parameters": "8B", "Tokens": "15T", "GPUs": "1,024"}
    assert not llama.notice


def test_a_known_model_can_be_resized_at_its_own_loss(user, flat_speed):
    user.pick("Chinchilla")
    user.type("Parameters", "30B")
    user.follow("Keep its loss instead")
    assert (user["Tokens"], user["Cost"]) == ("4.98T", "$2.2M")


def test_money_in_the_wrong_field_is_refused(user):
    assert "in Cost" in user.type("Parameters", "$10M").error.text


@pytest.mark.parametrize(
    ("name", "text", "link", "meant"),
    [
        ("Parameters", "70", "Yes", "70B"),
        ("Cost", "10", "Did you mean $10M?", "$10M"),
        ("Cost", "€2", "Did you mean €2M?", "€2M"),
        ("Price per GPU-hour", "$24", "Did you mean $24 a node?", "$3.00"),
    ],
)
def test_a_suggestion_is_a_link_that_types_it(user, name, text, link, meant):
    field = user.type(name, text)
    user.follow(link)
    assert (field.text(), field.error.isVisible()) == (meant, False)
    assert user.find("Copy").isEnabled()


def test_a_third_field_releases_the_older_given(user):
    user.type("Tokens", "2T")
    user.type("Cost", "$1M")
    assert user.givens == {"Tokens": "2T", "Cost": "$1M", "GPUs": "1,024"}
    user.type("Tokens / parameter", "20")
    assert user.givens == {"Cost": "$1M", "Tokens / parameter": "20", "GPUs": "1,024"}


def test_size_outlasts_tokens_and_the_release_is_announced(user, flat_speed):
    user.type("Parameters", "8B")
    user.type("Tokens", "15T")
    user.type("Cost", "$1M")
    assert user.givens == {"Parameters": "8B", "Cost": "$1M", "GPUs": "1,024"}
    assert user.notice == "Tokens 15T → 8.49T."
    user.follow("Hold tokens instead")
    assert user.givens == {"Tokens": "15T", "Cost": "$1M", "GPUs": "1,024"}


def test_an_offer_is_taken_by_a_click_on_its_words_or_from_the_keyboard(llama):
    llama.type("Cost", "$10M")
    notice = llama.window.main_view.notice

    def click_at(left):
        place = notice.mapTo(llama.window, QPoint(left, notice.height() // 2))
        QTest.mouseClick(llama.window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
        llama.settle()

    click_at(20)
    assert set(llama.givens) == {"Parameters", "Cost", "GPUs"}
    click_at(notice.label.fontMetrics().horizontalAdvance(f"{llama.notice} Hold"))
    assert set(llama.givens) == {"Tokens", "Cost", "GPUs"}
    llama.type("Parameters", "8B")
    llama.find("Undo").setFocus()
    for key in ("Tab", "Tab", "Return"):
        llama.press(key)
    assert llama.givens == {"Parameters": "8B", "Tokens / parameter": "optimal", "GPUs": "1,024"}


def test_the_notice_offers_the_optimal_split(llama):
    llama.type("Cost", "$10M")
    llama.follow("Find the optimal split")
    assert (llama["Parameters"], llama["Tokens"]) == ("197B", "3.45T")


def test_a_budget_outlasts_the_typing_of_optimal(user):
    user.type("Cost", "$10M")
    user.type("Parameters", "8B")
    user.type("Tokens / parameter", "optimal")
    assert user.givens == {"Cost": "$10M", "Tokens / parameter": "optimal", "GPUs": "1,024"}


def test_one_budget_unit_replaces_another(user):
    user.type("Parameters", "8B")
    user.type("Cost", "$1M")
    user.type("GPU-hours", "1M")
    assert user.givens == {"Parameters": "8B", "GPU-hours": "1M", "GPUs": "1,024"}
    assert user.notice == "Cost $1M → $3.5M."


def test_money_and_time_are_held_together_and_the_gpus_follow(user):
    user.type("Cost", "$1M")
    user.type("Duration", "6 weeks")
    assert user.givens == {"Cost": "$1M", "Duration": "6 weeks", "Tokens / parameter": "optimal"}
    assert user["GPUs"] == "284"  # 1M / 3.50 / (42 × 24), rounded up


@pytest.mark.parametrize(
    "name", ["Tokens / parameter", "Loss", "Compute, FLOPs", "GPU-hours", "Cost"]
)
def test_a_mark_holds_the_present_value_and_changes_no_number(llama, name):
    llama.click(f"Hold {name}")
    assert set(llama.givens) == {"Parameters", name, "GPUs"}
    assert llama.scenario.run == (70e9, 15e12)


def test_a_field_can_be_held_from_the_keyboard(llama):
    llama.find("Loss").setFocus()
    llama.press("Ctrl+L")
    assert set(llama.givens) == {"Parameters", "Loss", "GPUs"}


def test_the_mark_of_the_duration_frees_the_gpus_and_changes_no_number(llama):
    llama.click("Hold Duration")
    assert llama.givens == {"Parameters": "70B", "Tokens": "15T", "Duration": "180 days"}
    assert llama["GPUs"] == "1,024"


@pytest.mark.parametrize("gpus_were_typed", [False, True])
def test_after_a_duration_the_run_can_be_kept_and_the_gpus_found(llama, gpus_were_typed):
    if gpus_were_typed:
        llama.type("GPUs", "512")
    llama.type("Duration", "45 days")
    if gpus_were_typed:
        llama.follow("Find the GPUs instead")
    assert (llama["GPUs"], llama["Tokens"]) == ("4,092", "15T")


def test_after_gpu_hours_the_run_can_be_kept_and_the_mfu_found(llama):
    llama.type("GPU-hours", "6.4M")
    llama.follow("Keep the run and find the MFU")
    assert (llama["Utilization (MFU)"], llama["Tokens"]) == ("27.6%", "15T")


def test_the_slider_holds_tokens_per_parameter_and_is_one_undo_step(llama):
    llama.show("Allocation")
    slider = llama.find("Budget")
    share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
    llama.drag(
        slider,
        QPoint(round(8 + share * (slider.width() - 16)), slider.height() // 2),
        (10, 0),
        (40, 0),
    )
    assert llama["Tokens / parameter"] == "214"
    assert llama.scenario.flops > 1e25
    llama.press("Ctrl+Z")
    assert llama.givens == {"Parameters": "70B", "Tokens": "15T", "GPUs": "1,024"}


def test_the_slider_keeps_an_optimal_run_on_the_frontier(user):
    user.show("Allocation")
    flops = user.scenario.flops
    QTest.keyClick(user.find("Budget"), Qt.Key.Key_PageUp)
    user.settle()
    assert user["Tokens / parameter"] == "optimal"
    assert user.scenario.flops == pytest.approx(10 * flops, rel=0.03)


def test_a_slider_never_limits_what_can_be_typed(user):
    user.show("Allocation")
    user.type("Compute, FLOPs", "5e16")
    slider, chart = user.find("Budget"), user.tab.view.plots.charts[1]
    assert user.scenario.flops == pytest.approx(5e16)
    assert slider.value() == slider.minimum()
    assert chart.in_view[0][0] < 16.69


def test_with_cost_given_a_dearer_gpu_buys_a_smaller_run(user, flat_speed):
    user.type("Cost", "$10M")
    user.type("Price per GPU-hour", "7")
    assert user["Cost"] == "$10M"
    assert user.scenario.flops == pytest.approx(4.073e24 / 2, rel=1e-3)


def test_a_loss_is_not_carried_to_a_law_fitted_on_other_data(user):
    user.type("Loss", "1.95")
    user.choose("Scaling law", "Chinchilla, as printed")
    assert user["Loss"] == "1.950"
    run = user.scenario.run
    user.choose("Scaling law", "Kaplan")
    assert user.scenario.run == run
    assert set(user.givens) == {"Parameters", "Tokens", "GPUs"}
    assert "other data" in user.notice


def test_a_cost_is_not_carried_to_a_gpu_with_no_price(user, flat_speed):
    user.type("Cost", "$10M")
    user.type("Price per GPU-hour", "")
    assert user.givens == {"Parameters": "197B", "Tokens": "3.45T", "GPUs": "1,024"}
    assert user["Cost"] == ""
    assert "no price" in user.notice


def test_budget_with_loss_stays_on_its_side_and_names_the_other(user):
    user.type("Compute, FLOPs", "1e24")
    user.type("Loss", "1.97")
    assert user["Parameters"] == "33.1B"
    user.follow("Use 275B parameters")
    user.type("Loss", "1.971")
    assert user.scenario.params > 275e9


def test_an_impossible_pair_keeps_the_last_good_answer_and_it_cannot_be_shared(user):
    user.type("Parameters", "8B")
    user.type("Tokens", "15T")
    figures = user.figures
    field = user.type("Loss", "1.95")
    assert field.error.isVisible()
    assert field.error.text == "An 8B model cannot go below loss 1.990 under this law."
    assert user.figures == figures
    assert "Stale" in user.notice
    assert not any(
        user.find(name).isEnabled() for name in ("Copy", "Pin to compare", "Export", "Save preset")
    )
    user.press("Ctrl+D")
    assert not user.scenario.pins
    QTest.keyClick(field, Qt.Key.Key_Escape)
    user.settle()
    assert (field.text(), field.error.isVisible(), user.find("Copy").isEnabled()) == (
        "2.022",
        False,
        True,
    )


@pytest.mark.parametrize("optimal_was_typed", [True, False])
def test_an_impossible_pair_offers_a_possible_one(user, optimal_was_typed):
    if optimal_was_typed:
        user.click("Hold Tokens / parameter")
    user.type("Compute, FLOPs", "1e24")
    field = user.type("Loss", "1.95")
    assert field.error.label.heightForWidth(field.error.label.width()) <= field.error.label.height()
    user.follow("Hold the optimal split instead")
    assert (user["Parameters"], user["Tokens"], field.error.text) == ("117B", "2.11T", "")


def test_a_refused_value_leaves_no_trace_of_its_first_digits(llama):
    field = llama.type("Utilization (MFU)", "104%")
    assert "above 100%" in field.error.text
    assert llama["Cost"] == "$15.5M"


def test_a_mixture_is_shown_whole_and_a_plain_size_is_dense(user):
    user.type("Parameters", "671B-A37B")
    assert user.type("Parameters", "x2").text() == "1.34T-A74B"
    assert "1.34T-A74B" in user.sentence
    user.type("Parameters", "70B")
    assert user.scenario.total_params == 70e9


def test_the_deadline_is_never_a_given(llama):
    llama.show("Cost")
    llama.type("To finish in", "45 days")
    assert llama.givens == {"Parameters": "70B", "Tokens": "15T", "GPUs": "1,024"}
    assert llama.figures["To finish in 45 days"] == "4,092 GPUs"


def test_the_answer_follows_each_keystroke_and_one_stay_is_one_undo_step(llama):
    field = llama.type("Cost", "1", enter=False)
    for key, cost in (("0", 10), ("M", 10e6)):
        QTest.keyClicks(field, key)
        llama.settle()
        assert llama.scenario.dollars == pytest.approx(cost)
    assert llama.notice == "Tokens 15T → 9.7T."
    llama.press("Ctrl+Z")
    assert (llama["Cost"], llama["Tokens"]) == ("$15.5M", "15T")
    llama.press("Ctrl+Shift+Z")
    assert llama["Tokens"] == "9.7T"


def test_half_typed_text_shows_no_error_until_a_pause(llama, qtbot):
    field = llama.type("Parameters", "70", enter=False)
    assert not field.error.isVisible()
    qtbot.waitUntil(field.error.isVisible)
    assert "did you mean 70B?" in field.error.text


def test_leaving_half_typed_text_shows_its_error(llama):
    field = llama.type("Duration", "6m", enter=False)
    llama.find("GPUs").setFocus()
    llama.settle()
    assert "minutes or months" in field.error.text


def test_a_relative_edit_applies_on_enter(llama):
    field = llama.type("Tokens", "x2", enter=False)
    assert llama.scenario.tokens == 15e12
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert field.text() == "30T"


def test_up_and_down_step_to_round_values(llama):
    field = llama.find("Parameters")
    seen = []
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Down):
        QTest.keyClick(field, key)
        llama.settle()
        seen.append(field.text())
    assert seen == ["100B", "150B", "100B"]


def test_passing_through_the_fields_feeds_no_rounding_back(user):
    before = user.scenario
    for _ in range(20):
        user.press("Tab")
    assert user.scenario == before


def test_every_field_is_named_by_its_label_and_explained(user):
    for name in ("Experts, config, limited data", "Constants", "Progress, speed, context"):
        user.click(name)
    for title, fold in (
        ("Cost", "Programme, energy, legal limits"),
        ("Cost", "This GPU's figures"),
        ("Overtraining", "Demand, and an API's prices"),
        ("Overtraining", "Serving GPU"),
        ("Abilities", "This task's curve"),
    ):
        user.show(title)
        user.click(fold)
    fields = user.window.findChildren(QLineEdit)
    assert len(fields) > 40
    for field in fields:
        assert isinstance(field, SettingField)
        assert field.accessibleName() == field.label.text()
        assert field.label.parent() is not None
        assert len(field.accessibleDescription()) > 15


def test_a_step_past_what_is_possible_keeps_the_steps_before_it(user):
    user.type("Parameters", "8B")
    field = user.type("Loss", "2.05")
    for _ in range(9):
        QTest.keyClick(field, Qt.Key.Key_Down)
        user.settle()
    assert field.text() == "2.000"
    assert "cannot go below" in user.notice


def test_typing_that_is_abandoned_costs_no_redo(llama):
    llama.click("Undo")
    QTest.keyClick(llama.type("Cost", "1M", enter=False), Qt.Key.Key_Escape)
    llama.settle()
    llama.click("Redo")
    assert llama["Tokens"] == "15T"
