"""Better ways to the same end, each with the button that makes it the run."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from scalecalc.answers.answer import Idea
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.widgets.basic import (
    Label,
    button,
    column,
    elided,
    make_opaque,
    no_mnemonic,
    row,
    rule,
    show_if,
)
from scalecalc.ui.widgets.paragraph import FittedParagraph

TEXT_SIZES = (14, 13, 12, 11)
ROW_HEIGHT, TALL_ROW_HEIGHT, TALL_BELOW = 38, 66, 620  # rows are tall in a narrow window
BUTTON_WIDTH, WIDEST_BUTTON = 96, 150


class IdeaRow(QWidget):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._document, self._theme = workspace.document, workspace.theme
        self._idea: Idea | None = None
        self.text = FittedParagraph(self._theme, "plain", TEXT_SIZES)
        self.button = button("", self._take, look="primary")
        self.button.setMinimumWidth(self._theme.px(BUTTON_WIDTH))
        line = row(self.text, self.button, spacing=self._theme.px(12))
        line.setStretchFactor(self.text, 1)
        self.setLayout(column(rule(), line, spacing=0))

    def show_idea(self, idea: Idea) -> None:
        if not self._idea or idea.offer.label != self._idea.offer.label:
            widest = self._theme.px(WIDEST_BUTTON)
            self.button.setText(no_mnemonic(elided(idea.offer.label, self.fontMetrics(), widest)))
        self._idea = idea
        self.button.setAccessibleDescription(idea.text)
        self.button.setEnabled(not self._document.is_marked_stale)
        self.text.set_text(idea.text, may_shrink=not self._document.in_gesture)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.text.setFixedHeight(self.height() - self._theme.px(2))  # not just the button's height

    def _take(self) -> None:
        if self._idea:
            self._document.attempt(self._idea.offer.edit)


class Ideas(QWidget):
    """It places its own rows: in a layout, each that came or went would lay the tab out again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, theme = workspace, workspace.theme
        self.rows: list[IdeaRow] = []
        self._room = 0  # in rows
        self._title = Label(theme, "WORTH CONSIDERING", "muted", 11, bold=True)
        self._title.setContentsMargins(0, 0, 0, theme.px(5))
        self._title.setParent(self)
        self._title.adjustSize()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        make_opaque(self)
        self.hide()

    def show_ideas(self, ideas: tuple[Idea, ...]) -> None:
        """During a drag or typing, an idea that goes leaves its room, so the plots stay still."""
        room = max(len(ideas), self._room if self._workspace.document.in_gesture else 0)
        if room != self._room:
            self._room = room
            self.rows += [IdeaRow(self, self._workspace) for _ in ideas[len(self.rows) :]]
            self._arrange()
        for index, idea_row in enumerate(self.rows):
            if index < len(ideas):
                idea_row.show_idea(ideas[index])
            show_if(idea_row, index < len(ideas))
        show_if(self._title, ideas)
        show_if(self, room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        px, top = self._workspace.theme.px, self._title.height()
        height = px(TALL_ROW_HEIGHT if self.width() < px(TALL_BELOW) else ROW_HEIGHT)
        for index, idea_row in enumerate(self.rows):
            idea_row.setGeometry(0, top + index * height, self.width(), height)
        self.setFixedHeight(top + self._room * height)
