from typing import Any

from PySide6.QtWidgets import QCheckBox

from scalecalc.answers import allocation
from scalecalc.scenario import serving_settings
from scalecalc.ui.tabs.answer_view import AnswerView
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets.basic import explain, flow, row
from scalecalc.ui.widgets.controls import BudgetSlider
from scalecalc.ui.widgets.field import SettingField


class AllocationTab(Tab):
    question = allocation.answer

    def build(self) -> AnswerView:
        self.as_map = QCheckBox("Map")
        explain(
            self.as_map,
            "Size against tokens, with lines of equal loss and cost. Drag your run across it.",
        )
        self.as_map.toggled.connect(self.refresh)
        cap = SettingField(self.workspace, serving_settings.MAX_PARAMS, 84)
        controls = flow(
            BudgetSlider(self.workspace), row(cap.label, cap.box), self.as_map, spacing=10
        )
        return AnswerView(self.workspace, below=[controls])

    def options(self) -> dict[str, Any]:
        return {"as_map": self.as_map.isChecked()}
