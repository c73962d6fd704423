"""A text field that edits one setting, and follows each keystroke."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QLineEdit, QSizePolicy, QWidget

from scalecalc.errors import InputError
from scalecalc.scenario.change import Change, ImpossibleError, Offer
from scalecalc.scenario.setting import Setting
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import STRETCH, Label, explain, flow, holding, restyle, row
from scalecalc.ui.widgets.follower import Follower
from scalecalc.ui.widgets.paragraph import Balloon
from scalecalc.units.quantities import is_relative

PAUSE_MS = 800  # before half-typed text counts as a mistake
WIDTH, FLOWING_WIDTH = 112, 96
TEXT_MARGIN = 6
NARROWEST = 84  # in a form that is short of room
_CONFIRMING = {Qt.Key.Key_Return, Qt.Key.Key_Enter}
_STEPS: dict[int, int] = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}


class FieldBox(QFrame):
    """A field's rounded border, which takes longer to paint than its text, and seldom changes."""

    def __init__(self, field: QLineEdit, theme: Theme, width: int) -> None:
        super().__init__()
        self.setObjectName("field")
        self.setLayout(row(field))
        self.setFixedWidth(theme.px(width))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self._field = field
        field.setFrame(False)
        field.setTextMargins(theme.px(TEXT_MARGIN), 0, theme.px(TEXT_MARGIN), 0)
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        field.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or this is painted behind it

    def sizeHint(self) -> QSize:
        return QSize(self.maximumWidth(), super().sizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._field.setFocus(Qt.FocusReason.MouseFocusReason)


class SettingField(Follower, QLineEdit):
    """Its `label` and its `box` are for the owner to place. Its `error` floats beside it."""

    def __init__(self, workspace: Workspace, setting: Setting, width: int = WIDTH) -> None:
        super().__init__()
        self.setting, self._document = setting, workspace.document
        self.box = FieldBox(self, workspace.theme, width)
        self.error = Balloon(workspace.theme, self.box)
        self.label = Label(workspace.theme, setting.label)
        self._problem = ""
        self._ways_out: tuple[Offer, ...] = ()
        self.error.chosen.connect(self._document.attempt)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._show_problem)
        self.setAccessibleName(setting.label)
        self.setFont(workspace.theme.font(kerned=False))
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        for widget in (self, self.box, self.label):
            explain(widget, setting.help)
        self.textEdited.connect(self._typed)
        self.refresh()

    def mark(self, name: str, is_on: bool) -> None:
        """For the style sheet, which dresses both the text and its box."""
        restyle(self, name, is_on)
        restyle(self.box, name, is_on)

    def refresh(self) -> None:
        document = self._document
        if document.stale_by is self or (document.is_editing(self) and self.isModified()):
            return
        if self._problem:
            self._clear_problem()
        self._show_value()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := event.key()) in _CONFIRMING:
            self._finish()
            self.selectAll()
        elif key == Qt.Key.Key_Escape:
            self._abandon()
        elif key in _STEPS:
            self._step(_STEPS[key])
        elif event.matches(QKeySequence.StandardKey.Undo):  # the window's, not this one line's
            self._document.undo()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._document.redo()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.mark("focused", True)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(
                0, self, self._select_if_untouched
            )  # after the click places the cursor

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in (
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.PopupFocusReason,
        ):
            self._finish()
        super().focusOutEvent(event)
        self.mark("focused", False)

    def _select_if_untouched(self) -> None:
        if self.hasFocus() and not self.isModified():
            self.selectAll()

    def _show_value(self) -> None:
        scenario = self._document.scenario
        if not (text := self.setting.text(scenario)):
            self.setPlaceholderText(self.setting.placeholder(scenario))
        if text == self.text():
            self.setModified(False)
            return
        self.setText(text)
        if self.hasFocus():
            self.selectAll()

    def _typed(self, text: str) -> None:
        if self._problem:
            self._clear_problem()
        if is_relative(text):
            self._document.apply(Change, self)  # it waits for Enter
        elif not self._enter(text):
            self._pause.start()

    def _enter(self, text: str | float) -> bool:
        try:
            self._document.apply(lambda scenario: self.setting.enter(scenario, text), self)
        except InputError as error:
            self._problem, self._document.stale_by = str(error), self
            self._ways_out = error.offers if isinstance(error, ImpossibleError) else ()
        return not self._problem

    def _finish(self) -> None:
        if self.isModified() and is_relative(self.text()):
            self._enter(self.text())
        if self._problem:
            self._show_problem()
        else:
            self._show_value()
        self._document.end(self)

    def _abandon(self) -> None:
        if self._document.is_editing(self) or self._problem:
            self._document.apply(Change, self)
        self._clear_problem()
        self._finish()

    def _step(self, direction: int) -> None:
        if self._problem:
            self._abandon()
        if not (stepped := self.setting.stepped(self._document.scenario, direction)):
            return
        # A step past what is possible is not taken, and the steps before it stand.
        self._document.attempt(lambda scenario: self.setting.enter(scenario, stepped), self)
        self._show_value()

    def _show_problem(self) -> None:
        self._pause.stop()
        if self._problem:
            self._document.mark_stale(self)
            self.error.set_text(self._problem, self._ways_out)
            self.mark("bad", True)

    def _clear_problem(self) -> None:
        self._problem = ""
        self._pause.stop()
        self.error.set_text("")
        self.mark("bad", False)


class FieldGrid(QWidget):
    """Labelled fields, one above another or, with `side_by_side`, in as many columns as fit."""

    def __init__(
        self,
        workspace: Workspace,
        settings: Sequence[Setting],
        side_by_side: bool = False,
    ) -> None:
        super().__init__()
        self._theme = workspace.theme
        width = FLOWING_WIDTH if side_by_side else WIDTH
        self.fields = {setting: SettingField(workspace, setting, width) for setting in settings}
        self.setLayout(self._flowing() if side_by_side else self._stacked())

    def _stacked(self) -> QLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(self._theme.px(2))
        grid.setVerticalSpacing(self._theme.px(3))
        for line, field in enumerate(self.fields.values()):
            field.box.setMinimumWidth(self._theme.px(NARROWEST))
            field.label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            grid.addWidget(field.label, line, 0)
            grid.addWidget(field.box, line, 1)
        return grid

    def _flowing(self) -> QLayout:
        cells = [holding(row(field.label, STRETCH, field.box)) for field in self.fields.values()]
        widest = max(field.label.sizeHint().width() for field in self.fields.values())
        for cell in cells:
            cell.setFixedWidth(widest + self._theme.px(FLOWING_WIDTH + 8))
            # If it expanded, a short last line would spread out of its columns.
            cell.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return flow(*cells, spacing=self._theme.px(14))
