from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from scalecalc.answers import cost, gpu_rows
from scalecalc.core.hardware import Cluster, Gpu
from scalecalc.library import catalogue
from scalecalc.library.gpu_table import as_built_in
from scalecalc.ui.answer_view import AnswerView
from scalecalc.ui.tabs.gpu_table import GpuTableView
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets import Aside, button, column, menu_button, row, show_if

NEW_GPU = Gpu("My GPU", tflops=1000.0, memory_gb=80.0)


class CostTab(Tab):
    question = cost.answer

    def build(self) -> AnswerView:
        self.table = GpuTableView(self.workspace)
        self.table.itemSelectionChanged.connect(self._enable_buttons)
        self.keep = button(
            "Keep this row", self._keep, "Add the scenario's cluster to your table.", "link"
        )
        self.duplicate = button("Duplicate", self._duplicate, "Copy the selected row.", "link")
        self.delete = button(
            "Delete", self._delete, "Remove the selected row. Undo brings it back.", "link"
        )
        self.reset = button(
            "Reset", self._reset, "Give the selected row its built-in figures again.", "link"
        )
        self.cheapest = Aside(self.workspace.theme)
        add = menu_button("Add GPU", self._list_gpus, look="link")
        self.recommend.setProperty("look", "link")
        buttons = row(
            add, self.duplicate, self.delete, self.reset, self.keep, self.cheapest, self.recommend
        )
        return AnswerView(
            self.workspace, above=[column(self.table, self.table.error, buttons, spacing=2)]
        )

    def options(self) -> dict[str, Any]:
        return {"rows": self.workspace.gpu_rows}

    def refresh(self) -> None:
        super().refresh()
        self.table.refresh()
        self.cheapest.set_text(gpu_rows.cheapest(self.workspace.gpu_rows))
        show_if(self.recommend, self.recommend.isEnabled())
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        selected, rows = self.table.selected(), self.workspace.gpu_rows
        show_if(self.keep, self.workspace.scenario.cluster not in rows)
        self.delete.setEnabled(selected in rows)
        self.reset.setEnabled(bool(selected.gpu.key))

    def _list_gpus(self, menu: QMenu) -> None:
        listed = {each.gpu.key for each in self.workspace.gpu_rows}
        for gpu in catalogue.gpus():
            if gpu.key not in listed:
                menu.addAction(gpu.name, partial(self._add, Cluster(gpu)))
        menu.addSeparator()
        menu.addAction("Another GPU", partial(self._add, Cluster(NEW_GPU)))

    def _add(self, cluster: Cluster, use: bool = False) -> None:
        with self.workspace.reporting():
            self.workspace.add_gpu(cluster, len(self.workspace.gpu_rows), use)
            self.table.select_last()

    def _keep(self) -> None:
        self._add(self.workspace.scenario.cluster, use=True)

    def _duplicate(self) -> None:
        self._add(self.table.selected())

    def _delete(self) -> None:
        with self.workspace.reporting():
            self.workspace.delete_gpu(self.table.selected())

    def _reset(self) -> None:
        with self.workspace.reporting():
            self.table.edit_row(self.table.selected(), as_built_in)
