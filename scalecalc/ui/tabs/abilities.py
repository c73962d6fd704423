from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from scalecalc.answers import abilities
from scalecalc.scenario import assumptions, settings
from scalecalc.scenario.change import Offer
from scalecalc.ui.dialogs import opening
from scalecalc.ui.tabs.answer_view import AnswerView
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets.basic import STRETCH, flow, menu_button, row
from scalecalc.ui.widgets.controls import BudgetSlider, Chooser
from scalecalc.ui.widgets.field import SettingField


class AbilitiesTab(Tab):
    question = abilities.answer

    def build(self) -> AnswerView:
        workspace = self.workspace
        length, target = (
            SettingField(workspace, settings.ANSWER_TOKENS, 48),
            SettingField(workspace, settings.TARGET_SCORE, 62),
        )
        task = Chooser(
            workspace,
            "Task",
            "The benchmark to forecast.",
            self._tasks,
            lambda s: s.abilities.task.name,
            characters=16,
        )
        own = menu_button(
            "Your scores", self._list_actions, "Forecast a benchmark from your own models' scores."
        )
        return AnswerView(
            workspace,
            above=[
                flow(task, own, STRETCH, row(target.label, target.box), spacing=8),
            ],
            below=[flow(BudgetSlider(workspace), row(length.label, length.box), spacing=8)],
        )

    def open_table(self, path: Path | None = None) -> None:
        """With no path, from the clipboard."""
        from scalecalc.tables.origin import PASTED
        from scalecalc.tables.table import parse_table, read_table
        from scalecalc.ui.dialogs.scores import ScoresDialog

        with self.workspace.reporting():
            table = read_table(path) if path else parse_table(QGuiApplication.clipboard().text())
            ScoresDialog(self, self.workspace, table, path.name if path else PASTED).open()

    def _tasks(self) -> list[Offer]:
        tasks = self.workspace.scenario.abilities.tasks
        return [
            Offer(task.name, partial(assumptions.choose_task, name=task.name)) for task in tasks
        ]

    def _list_actions(self, menu: QMenu) -> None:
        ask = partial(
            opening.ask_for_file,
            self,
            self.workspace,
            "Open benchmark scores",
            opening.TABLES,
            self.open_table,
        )
        menu.addAction("Open a table…", lambda: ask())
        menu.addAction("Paste a table", lambda: self.open_table())
        menu.addAction(
            "Remove this task", lambda: self.workspace.document.attempt(assumptions.remove_task)
        )
