from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from scalecalc.answers import cost, gpu_rows
from scalecalc.answers.answer import Answer
from scalecalc.library import catalogue
from scalecalc.library.gpu_table import as_built_in
from scalecalc.models.hardware import Cluster
from scalecalc.scenario import rows, settings
from scalecalc.scenario.scenario import Scenario
from scalecalc.ui.tabs.answer_view import AnswerView
from scalecalc.ui.tabs.gpu_table import NAME, PRICE, GpuTableView
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets.basic import (
    STRETCH,
    button,
    column,
    flow,
    holding,
    keep_room,
    menu_button,
    no_mnemonic,
    row,
    show_if,
)
from scalecalc.ui.widgets.field import SettingField


class CostTab(Tab):
    question = cost.answer

    def build(self) -> AnswerView:
        workspace, attempt = self.workspace, self.workspace.document.attempt
        self.table = GpuTableView(workspace)
        self.delete = button(
            "Delete", self._delete, "Remove the highlighted row. Undo brings it back.", "link"
        )
        self.reset = button(
            "Reset", self._reset, "Give the highlighted row its built-in figures again.", "link"
        )
        self.predict = button(
            "Predict all speeds",
            partial(attempt, rows.predict_speeds),
            "Set every MFU that was typed to “auto”.",
            "link",
        )
        self.keep = button(
            "Keep in my list",
            self._keep,
            "This table came with a preset, a file or a pin. This puts its rows in your own list, "
            "in place of those of the same names.",
            "link",
        )
        self.deadline = SettingField(workspace, settings.DEADLINE, 84)
        self._deadline = holding(row(self.deadline.label, self.deadline.box))
        keep_room(self._deadline)  # it is the tallest of its row
        add = menu_button("Add a quote", self._list_gpus, "A row for another price or GPU.", "link")
        links = add, self.delete, self.reset, self.predict, self.keep
        controls = flow(*links, STRETCH, self._deadline)
        return AnswerView(workspace, above=[column(self.table, controls, spacing=2)])

    def to_share(self) -> tuple[Answer, Scenario]:
        answer, scenario = super().to_share()
        return replace(answer, table=gpu_rows.table(scenario)), scenario

    def refresh(self) -> None:
        super().refresh()
        scenario = self.workspace.scenario
        self.table.refresh()
        show_if(self.predict, any(each.mfu for each in scenario.rows))
        show_if(self.keep, scenario.table_is_borrowed)
        show_if(self._deadline, cost.shows_deadline(scenario))

    def _list_gpus(self, menu: QMenu) -> None:
        """The table's own chips come first, and a quote for one starts from its first row."""
        in_table: dict[str, Cluster] = {}
        for each in self.workspace.scenario.rows:
            chip = catalogue.gpu_by_key(each.gpu.key)
            name = chip.name if chip else rows.unnumbered(each.name)
            in_table.setdefault(name, each.renamed(name))
        listed = {*in_table, *(each.name for each in self.workspace.scenario.rows)}
        known = (*map(Cluster, catalogue.gpus()), *self.workspace.gpus.rows())
        others = {each.name: each for each in known if each.name not in listed}
        for group in (in_table, others):
            for name, each in group.items():
                label = no_mnemonic(name + gpu_rows.chip_note(each.gpu))
                menu.addAction(label, partial(self._add, each, PRICE))
            menu.addSeparator()
        menu.addAction("Another chip", self._add_own)

    def _add_own(self) -> None:
        """It starts from the GPU in use, so that no figure is invented, but is not measured."""
        like = self.workspace.scenario.cluster.gpu
        own = replace(like, name="My GPU", key="", family="", source="", price_source="")
        self._add(Cluster(own), NAME)

    def _add(self, cluster: Cluster, place: int) -> None:
        with self.workspace.reporting():
            self.workspace.document.apply(partial(rows.add_row, row=cluster))
            self.table.edit_last(place)

    def _keep(self) -> None:
        with self.workspace.reporting():
            self.workspace.gpus.keep()

    def _delete(self) -> None:
        self.workspace.document.attempt(partial(rows.delete_row, index=self.table.selected()))

    def _reset(self) -> None:
        index = self.table.selected()
        self.workspace.document.attempt(
            lambda scenario: rows.put_row(scenario, index, as_built_in(scenario.rows[index]))
        )
