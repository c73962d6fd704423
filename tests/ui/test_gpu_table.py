import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from scalecalc.library.user import UserLibrary
from scalecalc.models.gpu import Gpu
from scalecalc.models.hardware import Cluster

PRICE = "Price / hour"
BUILT_IN = ["H100 SXM", "A100 80GB", "H800", "H200", "B200"]


@pytest.fixture
def table(user, flat_speed):
    user.pick("Llama 3 70B")
    user.show("Cost")
    return user.gpus


def test_every_row_shows_this_runs_cost_time_and_break_even_price(table):
    assert table.names == BUILT_IN
    table.type("A100 80GB", "MFU", "40%")
    assert [table["A100 80GB", column] for column in ("Cost", "Time", "Break-even price")] == [
        "$28M",  # 6.3e24 / (312e12 × 0.4) / 3600 hours, at $2
        "571 days",
        "$1.10",  # 3.50 × 312 / 990
    ]


def test_the_radio_column_picks_the_cluster(user, table):
    table.click("H800", "")
    marks = [
        table.cell(name, "").data(Qt.ItemDataRole.AccessibleTextRole)
        for name in ("H800", "H100 SXM")
    ]
    assert (user["Cost"], marks) == ("$12.4M", ["in use", "not in use"])


def test_an_edit_persists_and_the_scenario_follows_its_own_row(user, table):
    table.type("H100 SXM", PRICE, "7")
    table.type("H800", "GPU", "Ours <i>")
    assert user["Cost"] == "$30.9M"
    user.restart()
    assert (table["H100 SXM", PRICE], table["Ours <i> · H800", "Cost"]) == ("$7.00", "$12.4M")


def test_a_bad_cell_is_refused_beside_the_table(user, table):
    table.type("H800", "MFU", "104%")
    assert table["H800", "MFU"] == "auto · 40%"
    assert "above 100%" in user.screen


def test_a_quote_in_the_sidebar_and_one_in_the_table_are_both_kept(user, table):
    user.type("Price per GPU-hour", "$2.10")
    table.type("B200", PRICE, "$4.80")
    table.click("B200", "")
    assert user["Price per GPU-hour"] == "$4.80"
    assert (table.names, table["H100 SXM", PRICE]) == (BUILT_IN, "$2.10")


def test_a_measured_speed_carries_to_the_auto_rows(user):
    def days():
        return {name: float(text.split()[0]) for name, text in user.gpus.column("Time").items()}

    user.pick("Llama 3 70B")
    user.show("Cost")
    user.gpus.type("A100 80GB", "MFU", "40%")
    user.click("Predict all speeds")
    before = days()
    user.click("Progress, speed, context")
    user.type("Tokens/s per GPU", "900")
    after = days()
    assert after["H100 SXM"] == after["H800"] == 188  # 15e12 / (900 × 1,024) seconds
    assert after["B200"] / before["B200"] == pytest.approx(188 / before["H100 SXM"], rel=0.01)


def test_rows_follow_the_sidebars_count_until_they_have_their_own(user, table):
    table.type("B200", "GPUs", "256")
    user.type("GPUs", "2048")
    assert (table["H800", "GPUs"], table["B200", "GPUs"]) == ("2,048", "256")
    table.click("B200", "")
    assert (user["GPUs"], table["H800", "GPUs"]) == ("256", "2,048")
    table.type("B200", "GPUs", "")
    assert user["GPUs"] == "2,048"


def test_rows_are_duplicated_reset_and_deleted_and_all_of_it_undone(user, table):
    table.type("B200", PRICE, "9")
    user.menu("B200", of="Add a quote")
    table.go_on_typing("8")
    user.click("Reset")
    assert (table["B200", PRICE], table["B200 quote 2", PRICE]) == ("$9.00", "$5.98")
    table.click("H800")
    user.click("Delete")
    assert "H800" not in table.names
    for _ in range(5):
        user.click("Undo")
    assert (table.names, table["B200", PRICE]) == (BUILT_IN, "$5.98")
    assert UserLibrary().gpus.rows() == user.scenario.rows


def test_deleting_the_row_in_use_moves_the_run_to_the_next(user, table):
    user.click("Delete")
    assert (user.find("GPU").currentText(), user["Tokens"]) == ("A100 80GB", "15T")
    for _ in range(4):
        user.click("Delete")
    assert (table.names, user.notice) == (["B200"], "The table needs at least one GPU.")


def test_the_sidebars_list_follows_the_table_without_being_opened(user, table):
    table.click("A100 80GB")
    user.click("Delete")
    QTest.keyClicks(user.find("GPU"), "B")
    assert user.scenario.cluster.name == "B200"


def test_a_gpu_with_no_price_shows_no_cost_until_it_has_one(user, table):
    user.menu("TPU v3", of="Add a quote")
    assert table["TPU v3", "Cost"] == "–"
    table.go_on_typing("1")
    table.type("TPU v3", "MFU", "40%")
    assert table["TPU v3", "Cost"] == "$35.6M"  # 6.3e24 / (123e12 × 0.4) / 3600


def test_a_sparse_peak_is_spotted_and_the_dense_one_offered(user, table):
    user.open_fold("gpu")
    user.type("Dense TFLOPS", "1979")
    user.follow("Use 990")
    assert user["Cost"] == "$15.5M"


def test_a_price_that_looks_like_a_nodes_is_offered_as_one_for_its_own_row(user, table):
    table.type("H800", PRICE, "$24")
    user.follow("Did you mean $24 a node?")
    assert (table["H800", PRICE], table["H100 SXM", PRICE]) == ("$3.00", "$3.50")


def test_with_cost_given_the_rows_still_price_one_run(user, table):
    user.type("Parameters", "8B")
    user.type("Cost", "$1M")
    assert (table["H100 SXM", "Cost"], table["H800", "Cost"]) == ("$1M", "$800k")
    table.click("H800", "")
    assert user["Tokens"] == "10.6T"  # 3.50 / 2.80 times 8.49T


def test_figures_are_never_cut_short_as_the_run_changes(user, table):
    table.type(
        "H800", "GPU", "A very long name for the reserved and spot quote of the third quarter"
    )
    for cost in ("1M", "20M", "7.5M", "111M", "3k"):
        user.type("Cost", cost)
        for column in range(2, table.view.columnCount()):
            assert table.view.columnWidth(column) >= table.view.sizeHintForColumn(column)


@pytest.mark.parametrize("width", [700, 780, 860, 1000, 1366])
def test_a_narrow_table_keeps_its_prices_costs_and_times_whole(user, table, width):
    table.type("H800", "GPU", "A very long name for the reserved and spot quote")
    user.type("Cost", "€123M")
    user.window.resize(width, 768)
    user.settle()
    view = table.view
    assert not view.horizontalScrollBar().isVisible()
    assert not view.verticalScrollBar().isVisible()
    for heading in (PRICE, "Cost", "Time"):
        column = table.cell("B200", heading).column()
        assert view.columnWidth(column) >= view.sizeHintForColumn(column)


def test_a_price_range_does_not_follow_to_another_gpu(user, table):
    user.type("Price per GPU-hour", "2 to 4")
    assert "solved at $3.50" in user.notice
    table.click("H800", "")
    assert user["Price per GPU-hour"] == "$2.80"


@pytest.mark.parametrize("is_editing", [False, True])
def test_a_scrolled_table_gives_way_to_a_shorter_one(user, table, is_editing):
    user.save_preset("Five")
    for _ in range(12):
        user.menu("B200", of="Add a quote")
        table.go_on_typing("3")
    if is_editing:
        user.menu("B200", of="Add a quote")
        table.view.focusWidget().setText("9")
    else:
        table.view.setCurrentCell(5, 2)
        table.view.scrollToBottom()
    user.window.workspace.gpus.open(UserLibrary().find_preset("Five"))
    user.settle()
    assert (table.names, table["H100 SXM", "Cost"]) == (BUILT_IN, "$15.5M")


def test_rows_are_filled_as_they_scroll_into_view(user, table):
    more = [Cluster(Gpu(f"G{number}", 990.0, 80.0, price=7.0), mfu=0.4) for number in range(40)]
    listed = UserLibrary().gpus.rows()
    UserLibrary().gpus.merge(listed, [*listed, *more])
    user.restart()
    table.view.scrollToBottom()
    user.settle()
    assert [table.view.item(44, column).text() for column in (1, 5)] == ["G39", "$30.9M"]


def test_a_measured_speed_is_shown_as_it_is_for_this_models_sparsity(user, table):
    user.type("Parameters", "70B")
    user.type("Tokens", "15T")
    user.click("Progress, speed, context")
    user.type("Tokens/s per GPU", "900")
    user.click("Pin to compare")
    dense = table["H100 SXM", "MFU"]
    user.type("Parameters", "560B-A70B")
    sparse = f"{100 * 6 * 70e9 * 15e12 / (990e12 * 3600 * user.scenario.gpu_hours):.3g}%"
    assert (dense, table["H100 SXM", "MFU"]) == ("38.2%", sparse)
    assert sparse != dense
    assert ("MFU", sparse, dense) in user.show("Compare").answer().table.rows
