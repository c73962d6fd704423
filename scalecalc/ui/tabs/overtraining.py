from functools import partial

from PySide6.QtWidgets import QWidget

from scalecalc.answers import overtraining
from scalecalc.scenario import assumptions, serving_settings
from scalecalc.scenario.change import Offer
from scalecalc.ui.tabs.answer_view import AnswerView
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets.basic import Label, flow, holding, row
from scalecalc.ui.widgets.controls import Slider, selection_chooser
from scalecalc.ui.widgets.field import SettingField
from scalecalc.ui.widgets.gpu_chooser import GpuChooser

SAME_GPU = "The training GPU"


class OvertrainingTab(Tab):
    question = overtraining.answer

    def build(self) -> AnswerView:
        workspace = self.workspace
        served = SettingField(workspace, serving_settings.SERVED, 84)
        cap = SettingField(workspace, serving_settings.MAX_PARAMS, 84)
        slider = Slider(
            workspace, "Demand", (1e9, 1e16), lambda s: s.serving.tokens, assumptions.slide_demand
        )
        controls = flow(row(served.label, served.box), slider, row(cap.label, cap.box), spacing=8)
        return AnswerView(
            workspace, above=[controls], fold_extras={overtraining.HARDWARE_FOLD: self._choosers}
        )

    def _choosers(self) -> QWidget:
        def offers() -> list[Offer]:
            gpus = {SAME_GPU: None} | {each.name: each.gpu for each in self.workspace.scenario.rows}
            return [
                Offer(name, partial(assumptions.edit_serving, gpu=gpu))
                for name, gpu in gpus.items()
            ]

        chooser = GpuChooser(
            self.workspace,
            "Serving GPU",
            "The GPU that the model is served on.",
            offers,
            lambda scenario: scenario.serving.gpu.name if scenario.serving.gpu else SAME_GPU,
            characters=18,
        )
        minimize = selection_chooser(self.workspace, serving_settings.MINIMIZE)
        return holding(flow(row(Label(self.workspace.theme, "Serve on"), chooser), minimize))
