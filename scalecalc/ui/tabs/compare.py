from functools import partial

from PySide6.QtGui import QResizeEvent

from scalecalc.answers import compare, grid
from scalecalc.answers.answer import Answer
from scalecalc.scenario.change import Change, Edit
from scalecalc.scenario.pins import rename_pin
from scalecalc.scenario.scenario import Scenario
from scalecalc.ui.dialogs.naming import NameDialog
from scalecalc.ui.tabs.answer_view import AnswerView
from scalecalc.ui.tabs.grid_controls import CHOOSER_LETTERS, GridControls, choices_of, side_label
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.widgets.basic import STRETCH, button, holding, row, show_if
from scalecalc.ui.widgets.controls import DropDown

TO_GRID, TO_RANKING = "Show a grid of what-ifs", "Rank the pins"
NARROW = 760  # a tab this wide has room for nouns in the grid's headings


class CompareTab(Tab):
    """The ranking of the pins, or the grid of what-ifs. A new pin brings the ranking back."""

    def build(self) -> AnswerView:
        workspace = self.workspace
        self._choices, self._pin_count = choices_of(workspace), len(workspace.scenario.pins)
        self._is_narrow = False
        self._controls = GridControls(workspace)
        figure = DropDown("Show", "The figure in each cell.", CHOOSER_LETTERS)
        labels = [shown.label for shown in grid.SHOWN.values()]
        figure.set_items(labels, list(grid.SHOWN).index(self._choices.show))
        figure.currentIndexChanged.connect(self._show_figure)
        self._figure = holding(
            row(side_label(workspace.theme, "Show"), figure, spacing=workspace.theme.px(6))
        )
        self._switch = button(TO_GRID, self._turn)
        first = row(self._figure, STRETCH, self._switch)
        return AnswerView(workspace, above=[first, self._controls])

    @property
    def shows_grid(self) -> bool:
        return self._choices.prefers_grid or not self.workspace.scenario.pins

    def answer(self) -> Answer:
        workspace = self.workspace
        if not self.shows_grid:
            return compare.answer(workspace.scenario, self._renaming)
        sides = self._controls.sides(self._is_narrow)
        return grid.answer(
            workspace.scenario, sides, self._choices.show, workspace.library, self._is_narrow
        )

    def refresh(self) -> None:
        pins = self.workspace.scenario.pins
        if len(pins) > self._pin_count:
            self._choices.prefers_grid = False
        self._pin_count = len(pins)
        shows_grid = self.shows_grid
        show_if(self._switch, pins)
        self._switch.setText(TO_RANKING if shows_grid else TO_GRID)
        for control in (self._figure, self._controls):
            show_if(control, shows_grid)
        super().refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (self.width() < self.workspace.theme.px(NARROW)) != self._is_narrow:
            self._is_narrow = not self._is_narrow
            self.workspace.document.refresh()

    def _turn(self) -> None:
        self._choices.prefers_grid = not self.shows_grid
        self.workspace.document.refresh()

    def _show_figure(self, index: int) -> None:
        self._choices.show = list(grid.SHOWN)[index]
        self.workspace.document.refresh()

    def _renaming(self, index: int) -> Edit:
        return partial(self._ask_for_name, index)

    def _ask_for_name(self, index: int, scenario: Scenario) -> Change:
        def rename(name: str) -> None:
            self.workspace.document.apply(lambda now: rename_pin(now, index, name))

        NameDialog(self, self.workspace.theme, "Rename", scenario.pins[index].name, rename).open()
        return Change(scenario)
