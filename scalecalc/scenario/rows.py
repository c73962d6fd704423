"""Edits to the GPU table. The sidebar's GPU, count, MFU and price are its selected row."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models.gpu import Precision
from scalecalc.models.hardware import Cluster, Range
from scalecalc.scenario.change import Change, Edit, keep_run, revise, revise_or_hold
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt
from scalecalc.units.names import check_name, unused_name


def placed(rows: Sequence[Cluster], selected: int) -> dict[str, Any]:
    """A table, as the fields of a scenario."""
    others = (*rows[:selected], *rows[selected + 1 :])
    return {"cluster": rows[selected], "other_rows": others, "row_index": selected}


def among(scenario: Scenario, rows: Sequence[Cluster]) -> Scenario:
    """The scenario with `rows` as its table, and its own row in place of the one of that name."""
    names = [row.name for row in rows]
    index = names.index(scenario.cluster.name) if scenario.cluster.name in names else len(rows)
    return replace(scenario, **placed([*rows[:index], scenario.cluster, *rows[index + 1 :]], index))


def set_rows(before: Scenario, rows: Sequence[Cluster], selected: int) -> Change:
    row = rows[selected]
    priceless = Field.DOLLARS in before.given and row.gpu.price is None
    reason = f"{row.name} has no price." if priceless else ""
    return revise_or_hold(before, reason, **placed(rows, selected))


def select(before: Scenario, index: int) -> Change:
    return set_rows(before, before.rows, index)


def move_run_to(before: Scenario, index: int) -> Change:
    """Select a row, and keep the run rather than the budget."""
    return keep_run(before, **placed(before.rows, index))


def use_row(before: Scenario, row: Cluster) -> Change:
    """Select this row, which takes the place of any of its name."""
    return select(table := among(replace(before, cluster=row), before.rows), table.row_index)


def put_row(before: Scenario, index: int, row: Cluster) -> Change:
    rows = list(before.rows)
    rows[index] = row
    return set_rows(before, rows, before.row_index)


def edit_row(before: Scenario, index: int, edit: Edit) -> Change:
    """Make to any row an edit of the selected one, such as a setting's."""
    if index == before.row_index:
        return edit(before)
    edited = edit(move_run_to(before, index).scenario)
    rows = list(before.rows)
    rows[index] = edited.scenario.cluster
    chosen = edited.scenario.chosen_currency
    change = revise(before, chosen_currency=chosen, **placed(rows, before.row_index))

    def on_this_row(offer_edit: Edit) -> Edit:
        return lambda _: edit_row(before, index, offer_edit)

    offers = (replace(offer, edit=on_this_row(offer.edit)) for offer in edited.offers)
    return change.noting(edited.notice, *offers)


def set_own_count(before: Scenario, index: int, count: float | None) -> Change:
    """With None, the row follows the scenario's count again."""
    return put_row(before, index, replace(before.rows[index], count=count))


def add_row(before: Scenario, row: Cluster) -> Change:
    """At the end. If its name is taken, it is a numbered quote: `H100 SXM quote 2`."""
    name, taken = row.name, [other.name for other in before.rows]
    if name in taken:
        quote = f"{unnumbered(name)} quote"
        name = unused_name(quote, [*taken, quote])
    row = _following(row, before.cluster.precision)
    return set_rows(before, [*before.rows, row.renamed(name)], before.row_index)


def unnumbered(name: str) -> str:
    return re.sub(r" quote \d+$", "", name)


def rename_row(before: Scenario, index: int, name: str) -> Change:
    name, row = check_name(name), before.rows[index]
    if name != row.name and any(other.name == name for other in before.rows):
        raise InputError(f"The table already has a GPU called {name}.")
    return put_row(before, index, row.renamed(name))


def delete_row(before: Scenario, index: int) -> Change:
    if not before.other_rows:
        raise InputError("The table needs at least one GPU.")
    rows = [*before.rows[:index], *before.rows[index + 1 :]]
    return set_rows(before, rows, max(before.row_index - (index <= before.row_index), 0))


def edit_cluster(before: Scenario, **changes: Any) -> Change:
    return revise(before, cluster=replace(before.cluster, **changes))


def set_mfu(before: Scenario, mfu: float | None, within: Range | None = None) -> Change:
    return revise(before, cluster=before.cluster.at_mfu(mfu, within))


def predict_speeds(before: Scenario) -> Change:
    """Every typed MFU, in training and in serving, goes back to `auto`."""
    rows = [row.at_mfu(None) for row in before.rows]
    serving = replace(before.serving, prefill_mfu=None, decode_mfu=None)
    return revise_or_hold(before, serving=serving, **placed(rows, before.row_index))


def set_price(
    before: Scenario, price: float | None, within: Range | None = None, currency: str = ""
) -> Change:
    """`price` is in dollars, whatever `currency` it was typed in."""
    gpu = before.cluster.gpu.priced(price, currency)
    if within:  # the range was typed, even if the price inside it was not
        gpu = replace(gpu, currency=currency)
    return put_row(before, before.row_index, replace(before.cluster, gpu=gpu, price_range=within))


def set_throughput(before: Scenario, tokens_per_gpu_second: float) -> Change:
    flops_per_hour = before.costing.flops(before.params, tokens_per_gpu_second * 3600)
    mfu = before.cluster.mfu_for(flops_per_hour, gpu_hours=1)
    measured = before.cluster.at_mfu(mfu, sparsity=before.sparsity)
    if Field.PARAMS in before.given:
        return revise(before, cluster=measured)
    # It was measured on a model of this size, which a new MFU must not change.
    change = keep_run(before, cluster=measured)
    return change.noting("That speed is this model's, so parameters and tokens are now held.")


def set_precision(before: Scenario, precision: Precision) -> Change:
    """For the other rows too, so that they compare like for like."""
    if precision == before.cluster.precision:
        return Change(before)
    cluster = before.cluster.in_precision(precision)
    others = tuple(_following(row, precision) for row in before.other_rows)
    change = revise(before, cluster=cluster, other_rows=others)
    if not cluster.mfu:
        return change
    return change.noting(
        f"Your speed is {fmt.percent(cluster.mfu)} MFU in {precision.upper()}: a typed speed "
        "does not change with the precision. Type “auto” to predict it."
    )


def _following(row: Cluster, precision: Precision) -> Cluster:
    """In this precision, unless it has a speed of its own or lacks FP8."""
    return row if row.mfu or not row.gpu.fp8_tflops else row.in_precision(precision)
