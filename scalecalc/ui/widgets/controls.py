"""Drop-down lists and sliders that edit the scenario."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from scalecalc.scenario import edits, settings
from scalecalc.scenario.change import Change, Offer
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import Selection
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.widgets.basic import Label, elided, explain, make_opaque, row
from scalecalc.ui.widgets.follower import Follower

STEPS_PER_DECADE = 50


class DropDown(QComboBox):
    def __init__(self, name: str, help: str, characters: int = 10) -> None:
        super().__init__()
        self.setAccessibleName(name)
        explain(self, help)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(24)

    def set_items(self, labels: Sequence[str], current: int) -> None:
        with QSignalBlocker(self):
            if list(labels) != [self.itemText(i) for i in range(self.count())]:
                self.clear()
                self.addItems(labels)
            self.setCurrentIndex(current)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text = elided(self.currentText(), self.fontMetrics(), self.width() - self.height() * 3 // 2)
        option.currentText = text  # type: ignore[attr-defined]
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change an assumption


class Chooser(DropDown):
    """Lists `offers`, and shows the one whose label is `current`."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        help: str,
        offers: Callable[[], Sequence[Offer]],
        current: Callable[[Scenario], str],
        characters: int = 10,
    ) -> None:
        super().__init__(name, help, characters)
        self._document, self._list_offers, self._current = workspace.document, offers, current
        self._offers: Sequence[Offer] = ()
        self._index_on_opening = -1
        self.currentIndexChanged.connect(self._chosen)
        self.activated.connect(self._activated)
        self._document.changed.connect(self.refresh)
        self._relist()

    def refresh(self) -> None:
        if self.currentText() != self._current(self._document.scenario):
            self._relist()

    def showPopup(self) -> None:
        self._relist()
        self._index_on_opening = self.currentIndex()
        super().showPopup()

    def _relist(self) -> None:
        current = self._current(self._document.scenario)
        self._offers = self._list_offers()
        if all(offer.label != current for offer in self._offers):
            self._offers = (*self._offers, Offer(current, Change))
        labels = [offer.label for offer in self._offers]
        self.set_items(labels, labels.index(current))

    def _activated(self, index: int) -> None:
        """What is listed under the present name may have changed since it was chosen."""
        if index == self._index_on_opening:
            self._chosen(index)
        self._index_on_opening = -1

    def _chosen(self, index: int) -> None:
        self._document.attempt(self._offers[index].edit)


def selection_chooser(workspace: Workspace, setting: Selection) -> Chooser:
    offers = [
        Offer(label, partial(setting.enter, text=word)) for word, label in setting.labels.items()
    ]
    return Chooser(
        workspace,
        setting.label,
        setting.help,
        lambda: offers,
        lambda scenario: setting.labels[setting.get(scenario)],
    )


class Slider(Follower, QSlider):
    """On a log scale. It widens to take in whatever is typed."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        span: tuple[float, float],
        get: Callable[[Scenario], float],
        put: Callable[[Scenario, float], Change],
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._document, self._span, self._get, self._put = workspace.document, span, get, put
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        make_opaque(self)
        self.setSingleStep(STEPS_PER_DECADE // 10)
        self.setPageStep(STEPS_PER_DECADE)
        self.valueChanged.connect(self._moved)
        self.sliderReleased.connect(self._released)

    def refresh(self) -> None:
        if self.isSliderDown():
            return
        low, high, present = (
            round(math.log10(value) * STEPS_PER_DECADE)
            for value in (*self._span, self._get(self._document.scenario))
        )
        with QSignalBlocker(self):
            self.setRange(min(low, present), max(high, present))
            self.setValue(present)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _moved(self, position: int) -> None:
        self._document.drag(
            lambda scenario: self._put(scenario, 10 ** (position / STEPS_PER_DECADE)), self
        )
        if not self.isSliderDown():
            self._document.end(self)

    def _released(self) -> None:
        self._document.end(self)


class BudgetSlider(Follower, QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, theme = workspace.document, workspace.theme
        slider = Slider(workspace, "Budget", (1e18, 1e28), lambda s: s.flops, edits.slide_budget)
        explain(slider, "Changes the compute and holds tokens per parameter.")
        self._readout = Label(theme, bold=True)
        make_opaque(self._readout)
        self._readout.setFixedSize(
            self._readout.fontMetrics().size(0, "CHF 88.8M ").expandedTo(QSize(0, theme.px(20)))
        )
        self.setLayout(row(Label(theme, "Budget"), slider, self._readout, spacing=theme.px(9)))

    def refresh(self) -> None:
        scenario = self._document.scenario
        cost = settings.COST.text(scenario)
        self._readout.setText(cost if 0 < len(cost) < 10 else settings.FLOPS.text(scenario))
