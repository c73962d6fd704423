"""Everything inside the window: toolbar, sidebar and tabs. A new theme or zoom builds a new one."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QGridLayout,
    QSizePolicy,
    QStackedLayout,
    QTabBar,
    QWidget,
)

from scalecalc.scenario.scenario import Scenario
from scalecalc.ui.shell.sidebar import Sidebar
from scalecalc.ui.shell.toolbar import Toolbar
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.tabs import TABS
from scalecalc.ui.tabs.tab import Tab, build_tab
from scalecalc.ui.widgets.basic import column, holding, row, rule

if TYPE_CHECKING:  # the examples are loaded with the search list, after start-up
    from scalecalc.options.examples import Example

SIDEBAR_WIDTH, SIDEBAR_SHARE = 296, 0.3  # it takes the less of these, if its fields allow
NARROWEST_PAGE = 310
STACKED_SIDEBAR_SHARE = 0.22  # of the height
TABS_INDENT = 8


class MainView(QWidget):
    def __init__(self, workspace: Workspace, first_tab: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.tabs: dict[str, Tab] = {}
        self.tab_bar = QTabBar(expanding=False)
        self.tab_bar.setAccessibleName("Tabs")
        for index, (title, question) in enumerate(TABS.items()):
            self.tab_bar.addTab(title)
            self.tab_bar.setTabToolTip(index, question)
        self.tab_bar.setCurrentIndex(list(TABS).index(first_tab) if first_tab in TABS else 0)
        self.tab_bar.currentChanged.connect(self.refresh)
        self._titles = holding(row(self.tab_bar))
        self._titles.setContentsMargins(workspace.theme.px(TABS_INDENT), 0, 0, 0)
        self._pages = QStackedLayout()
        self._page_holder = holding(self._pages)
        self._page_holder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.sidebar = Sidebar(workspace)
        self.toolbar = Toolbar(workspace, lambda: self.tab)
        self.toolbar.search.asked.connect(self.pick_preset)
        self.notice = self.toolbar.notice
        self._body = QGridLayout()
        self._body.setSpacing(0)
        self.setLayout(column(self.toolbar, rule(), self._body, spacing=0))
        self._arrange()
        workspace.document.changed.connect(self.refresh)

    @property
    def title(self) -> str:
        return list(TABS)[self.tab_bar.currentIndex()]

    @property
    def tab(self) -> Tab:
        if (title := self.title) not in self.tabs:
            self.tabs[title] = build_tab(title, self.workspace)
            self._pages.addWidget(self.tabs[title])
        return self.tabs[title]

    def show_tab(self, title: str) -> Tab:
        self.tab_bar.setCurrentIndex(list(TABS).index(title))
        return self.tab

    def refresh(self) -> None:
        """Only the tab in view is worked out."""
        self.toolbar.refresh()
        (tab := self.tab).refresh()
        self._pages.setCurrentWidget(tab)
        # Or what has just been shown would be painted in a second frame.
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateLater)

    def pick_preset(self, typed: str = "") -> None:
        from scalecalc.ui.dialogs.presets import PresetPicker

        picker = PresetPicker(self.toolbar.search, self.workspace, self._ask)
        picker.search.setText(typed)
        picker.show()

    def start_from(self, scenario: Scenario, notice: str = "") -> None:
        present = self.workspace.scenario
        if set(present.pins) - set(scenario.pins):
            notice = f"{notice} Undo brings your pins back.".strip()
        elif present.modified or present.name:
            notice = f"{notice} Undo brings your own figures back.".strip()
        with self.workspace.reporting():
            self.workspace.gpus.start(scenario, notice)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _ask(self, example: "Example") -> None:
        scenario = example.scenario()
        if example.tab != "Compare":  # where other pins would change the answer
            scenario = replace(scenario, pins=self.workspace.scenario.pins)
        self.start_from(scenario, example.question)
        tab = self.show_tab(example.tab)
        tab.verticalScrollBar().setValue(0)
        tab.refresh()
        if title := tab.view.folds.buttons.get(example.fold):
            title.setChecked(True)

    def _arrange(self) -> None:
        """As the window narrows, first the tabs' titles take its whole width, then the page."""
        px, sidebar, body = self.workspace.theme.px, self.sidebar, self._body
        width = min(px(SIDEBAR_WIDTH), round(SIDEBAR_SHARE * self.width()))
        width = max(width, sidebar.least_width())
        room = self.width() - width
        if room < px(NARROWEST_PAGE):
            places = (0, 0, 1, 2), (1, 0, 1, 2), (2, 0, 1, 2)
            sidebar.setFixedSize(self.width(), round(STACKED_SIDEBAR_SHARE * self.height()))
        else:
            if room < self._titles.sizeHint().width():
                places = (1, 0, 1, 1), (0, 0, 1, 2), (1, 1, 1, 1)
            else:
                places = (0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)
            sidebar.setMinimumSize(width, 0)
            sidebar.setMaximumSize(width, self.maximumHeight())
        for part, place in zip((sidebar, self._titles, self._page_holder), places, strict=True):
            body.removeWidget(part)
            body.addWidget(part, *place)
        body.setColumnStretch(1, 1)
        for line in range(3):
            body.setRowStretch(line, 1 if line == places[-1][0] else 0)
