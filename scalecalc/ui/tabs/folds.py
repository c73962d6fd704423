"""The row of titles at the foot of an answer, and the drawer that one of them opens."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from scalecalc.answers.answer import Answer, Fold
from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import (
    STRETCH,
    FoldButton,
    column,
    flow,
    holding,
    make_opaque,
    no_mnemonic,
    rule,
    show_if,
)

NOTES = "notes"  # the key of the fold that a view adds for the remarks past the first
PADDING = 10
_SETTLING_PASSES = 3  # a width gives a paragraph its height, which its holders then learn


class Panel(Struct, frozen=True):
    """What shows an open fold."""

    widget: QWidget
    show_answer: Callable[[Answer], None]


class Folds(QWidget):
    """One fold at a time is open. Its drawer opens upwards, so that the titles stay still."""

    opened = Signal()

    def __init__(self, theme: Theme, make_panel: Callable[[Fold], Panel]) -> None:
        super().__init__()
        self._theme, self._make_panel = theme, make_panel
        self._folds: dict[str, Fold] = {}
        self._panels: dict[tuple[str, tuple[str, ...]], Panel] = {}
        self._panel: Panel | None = None
        self._listed: list[str] = []
        self._room = theme.px(300)
        self.buttons: dict[str, FoldButton] = {}
        self._titles = flow(spacing=theme.px(10))
        self._contents = column(STRETCH, spacing=0)
        self._contents.setContentsMargins(*[theme.px(PADDING)] * 4)
        self.drawer = QScrollArea(widgetResizable=True)
        self.drawer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.drawer.setWidget(contents := holding(self._contents))
        contents.setPalette(theme.palette(background="panel"))
        self.setLayout(
            column(column(rule(), self.drawer, spacing=0), self._titles, spacing=theme.px(3))
        )
        self.drawer.hide()
        # In a layout, a note more or less would lay the whole tab out again.
        self._room_for_notes, notes = QWidget(self), self._add_title(NOTES, "Notes (0)")
        notes.setParent(self._room_for_notes)
        make_opaque(self._room_for_notes)
        self._list_titles()

    def show_folds(self, folds: tuple[Fold, ...]) -> None:
        before, self._folds = self._folds, {fold.key: fold for fold in folds}
        if (listed := [key for key in self._folds if key != NOTES]) != self._listed:
            self._listed = listed
            self._list_titles()
        show_if(self.buttons[NOTES], NOTES in self._folds)
        for key, fold in self._folds.items():
            old = before.get(key)
            if not old or (fold.title, fold.in_use) != (old.title, old.in_use):
                self.buttons[key].setText(no_mnemonic(fold.title))
                self.buttons[key].set_in_use(fold.in_use)
        self._fill_drawer()

    def showEvent(self, event: QShowEvent) -> None:
        notes = self.buttons[NOTES]
        notes.ensurePolished()
        size = notes.sizeHint() + QSize(notes.fontMetrics().horizontalAdvance("0"), 0)
        notes.resize(size)
        self._room_for_notes.setFixedSize(size)

    def height_of_titles(self, width: int) -> int:
        return self._titles.heightForWidth(width)

    def limit_drawer(self, room: int) -> None:
        """The drawer is sized here and as it opens, and not by edits: its fields must not move."""
        self._room = room
        if self.drawer.isHidden():
            return
        self.drawer.setFixedHeight(room)
        for _ in range(_SETTLING_PASSES):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        width = self.drawer.viewport().width()
        needed = max(self._contents.heightForWidth(width), self._contents.minimumSize().height())
        self.drawer.setFixedHeight(min(needed, room))

    def _add_title(self, key: str, text: str) -> FoldButton:
        self.buttons[key] = title = FoldButton(self._theme, no_mnemonic(text), opens="up")
        title.toggled.connect(partial(self._toggled, key))
        return title

    def _list_titles(self) -> None:
        for title in (*self.buttons.values(), self._room_for_notes):
            self._titles.removeWidget(title)
        for key in self._listed:
            self._titles.addWidget(self.buttons.get(key) or self._add_title(key, ""))
        self._titles.addWidget(self._room_for_notes)
        for key, title in self.buttons.items():
            title.setVisible(key in self._folds)

    def _fill_drawer(self) -> None:
        fold = next((f for key, f in self._folds.items() if self.buttons[key].isChecked()), None)
        before, self._panel = self._panel, self._panel_for(fold) if fold else None
        if fold and self._panel:
            self._panel.show_answer(fold.build())
        if self._panel is not before:
            for panel in self._panels.values():
                show_if(panel.widget, panel is self._panel)
            show_if(self.drawer, fold)
            self.drawer.verticalScrollBar().setValue(0)
            self.limit_drawer(self._room)

    def _panel_for(self, fold: Fold) -> Panel:
        """A fold whose settings change gets other fields."""
        key = fold.key, tuple(setting.key for setting in fold.settings)
        if key not in self._panels:
            self._panels[key] = self._make_panel(fold)
            self._contents.insertWidget(0, self._panels[key].widget)
        return self._panels[key]

    def _toggled(self, key: str, is_open: bool) -> None:
        if is_open:
            for other, title in self.buttons.items():
                title.setChecked(other == key)
            self.opened.emit()
        self._fill_drawer()
