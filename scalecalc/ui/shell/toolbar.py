"""The strip along the top: the search box, the buttons, and the notice line."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from scalecalc.ui.dialogs.naming import keep_preset
from scalecalc.ui.shell import sharing
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.tabs.tab import Tab
from scalecalc.ui.theme import Theme, icon
from scalecalc.ui.widgets import pins
from scalecalc.ui.widgets.basic import (
    button,
    column,
    elided,
    explain,
    menu_button,
    no_mnemonic,
    restyle,
    row,
)
from scalecalc.ui.widgets.paragraph import FittedParagraph

PROMPT = "Pick a model, a preset or a question"
SEARCH_WIDTH, NOTICE_HEIGHT, ICON_SIZE = 320, 34, 16
NOTICE_SIZES = (12.5, 11.5, 10.5)
# Below each of these widths: the notice gets a row of its own; Undo and Redo go; Save and Copy go.
NOTICE_BESIDE, WITH_HISTORY, WITH_ALL = 1120, 660, 480


class SearchBox(QPushButton):
    """It names what was last picked. A click, or typing, opens the list."""

    asked = Signal(str)  # what has been typed

    def __init__(self, theme: Theme) -> None:
        super().__init__(icon("search"), "")
        self._theme, self._name = theme, ""
        self.setProperty("look", "picker")
        self.setAccessibleName("Presets")
        self.setIconSize(QSize(ICON_SIZE, ICON_SIZE) * theme.zoom)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(theme.px(SEARCH_WIDTH))
        explain(self, "Well-known models, example questions, and your own presets.")
        self.clicked.connect(lambda: self.asked.emit(""))

    def show_name(self, name: str) -> None:
        if name != self._name:
            self._name = name
            self._write()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isalnum() or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.asked.emit(event.text().strip())
        else:
            super().keyPressEvent(event)

    def _write(self) -> None:
        metrics, room = self.fontMetrics(), self.width() - self._theme.px(44)
        prompt = metrics.elidedText(PROMPT, Qt.TextElideMode.ElideRight, room)
        self.setText(no_mnemonic(elided(self._name, metrics, room)) if self._name else prompt)
        restyle(self, "is_empty", not self._name)


class Toolbar(QWidget):
    """Whatever it leaves out of a narrow window is in the menus."""

    def __init__(self, workspace: Workspace, tab: Callable[[], Tab]) -> None:
        super().__init__()
        self._document, self._theme = workspace.document, workspace.theme
        px = self._theme.px
        self.search = SearchBox(self._theme)
        self._undo = _icon_button("Undo", self._document.undo, self._theme)
        self._redo = _icon_button("Redo", self._document.redo, self._theme)
        self.notice = FittedParagraph(self._theme, "plain", NOTICE_SIZES)
        self.notice.chosen.connect(self._document.attempt)
        self.notice.setFixedHeight(px(NOTICE_HEIGHT))
        self._save = button(
            "Save", partial(keep_preset, self, workspace), "Keep this whole scenario as a preset."
        )
        self._save.setAccessibleName("Save preset")
        pin = button(
            "Pin to compare",
            partial(pins.pin, workspace),
            "Keep this run, and see how each change differs from it.",
        )
        self._copy = button(
            "Copy",
            lambda: sharing.copy_answer(tab()),
            "Copy this answer with its assumptions, for the notes.",
        )
        export = menu_button("Export", lambda menu: sharing.list_exports(menu, tab()))
        self._need_fresh = self._save, pin, self._copy, export
        self._middle = row()
        self._middle.addStretch(0)
        buttons = row(
            *(self.search, self._save, self._undo, self._redo),
            *(self._middle, pin, self._copy, export),
            spacing=px(7),
        )
        buttons.setStretchFactor(self.search, 100)  # it is served first, up to its width
        buttons.setStretchFactor(self._middle, 1)
        buttons.addStrut(px(NOTICE_HEIGHT + 2))
        self._rows = column(buttons, self.notice, spacing=0)
        self._rows.setContentsMargins(px(14), px(3), px(14), px(4))
        self.setLayout(self._rows)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        document = self._document
        self.search.show_name(document.scenario.title)
        self._undo.setEnabled(document.can_undo)
        self._redo.setEnabled(document.can_redo)
        for control in self._need_fresh:
            control.setEnabled(not document.is_marked_stale)
        self.notice.label.set_colour("error" if document.notice_is_error else "plain")
        self.notice.set_text(document.notice, document.offers)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self.width() / self._theme.zoom
        for control in (self._undo, self._redo):
            control.setVisible(width >= WITH_HISTORY)
        for control in (self._save, self._copy):
            control.setVisible(width >= WITH_ALL)
        place = self._middle if width >= NOTICE_BESIDE else self._rows
        if place.indexOf(self.notice) < 0:
            self._rows.removeWidget(self.notice)
            self._middle.removeWidget(self.notice)
            place.addWidget(self.notice, 1)


def _icon_button(name: str, action: Callable[[], None], theme: Theme) -> QPushButton:
    made = button("", action, name, "icon")
    made.setAccessibleName(name)
    arrow, faded = QIcon(icon(name.lower())), QPixmap(64, 64)
    faded.fill(Qt.GlobalColor.transparent)
    with QPainter(faded) as painter:  # Qt's own greying makes it brighter in the dark theme
        painter.setOpacity(0.35)
        arrow.paint(painter, faded.rect())
    arrow.addPixmap(faded, QIcon.Mode.Disabled)
    made.setIcon(arrow)
    made.setIconSize(QSize(ICON_SIZE, ICON_SIZE) * theme.zoom)
    return made
