"""An answer's key figures, in a row of cards, or two rows in a narrow window."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from scalecalc.answers.answer import Figure
from scalecalc.ui.state.document import Document
from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import Label, explain, make_opaque, show_if
from scalecalc.ui.widgets.ruler import ruler

MOST_CARDS = 4
NARROWEST, GAP = 158, 9
SIDE_PADDING, END_PADDING = 12, 8
SMALLEST_TYPE = 10


class CardLine(Label):
    """One line of a card. It takes a smaller font before it is cut short."""

    def __init__(
        self, parent: QWidget, theme: Theme, colour: str, pixels: int, bold: bool = False
    ) -> None:
        super().__init__(theme, "", colour, pixels, bold)
        self.setParent(parent)
        self.whole_text = ""
        self._pixels, self._bold, self._shrunk_to = pixels, bold, pixels
        # Fixed, so that new text asks for no layout.
        self.setFixedSize(0, ruler(theme, pixels, bold).metrics.height())
        make_opaque(self)

    def set_text(self, text: str, may_grow: bool) -> None:
        if text != self.whole_text:
            self.whole_text = text
            self._fit(self._pixels if may_grow else self._shrunk_to)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit(self._pixels)

    def _fit(self, pixels: int) -> None:
        text, width = self.whole_text, self.width()
        while (measure := ruler(self._theme, pixels, self._bold)).width(text) >= width:
            if pixels <= SMALLEST_TYPE:
                text = measure.metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
                break
            pixels -= 1
        if pixels != self._shrunk_to:
            self._shrunk_to = pixels
            self.setFont(measure.font)
        self.setText(text)
        explain(self, "" if text == self.whole_text else self.whole_text)


class Card(QFrame):
    """It places its own lines: in a layout, each new figure would lay the whole tab out again."""

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent)
        self._theme = theme
        self.setObjectName("card")
        self.label = CardLine(self, theme, "muted", 12)
        self.value = CardLine(self, theme, "plain", 23, bold=True)
        self.note = CardLine(self, theme, "muted", 12)
        self.difference = CardLine(self, theme, "pinned", 12, bold=True)
        self._lines = (self.label, self.value, self.note, self.difference)

    def show_figure(self, figure: Figure, document: Document) -> None:
        """During a drag or typing the type does not grow again, or it would flicker."""
        if figure.label != self.label.whole_text:
            self.value.setAccessibleName(figure.label)
        texts = figure.label, figure.value, figure.note, figure.difference
        may_grow = not document.in_gesture
        for line, text in zip(self._lines, texts, strict=True):
            line.set_text(text, may_grow)
        self.value.set_colour("faint" if document.is_marked_stale else figure.role)
        explain(self, figure.help)

    def make_room(self, for_difference: bool) -> int:
        """Returns the height that it needs."""
        self.difference.setVisible(for_difference)
        lines = self._lines if for_difference else self._lines[:-1]
        return sum(line.height() for line in lines) + 2 * self._theme.px(END_PADDING)

    def resizeEvent(self, event: QResizeEvent) -> None:
        top, left = self._theme.px(END_PADDING), self._theme.px(SIDE_PADDING)
        for line in self._lines:
            line.move(left, top)
            line.setFixedWidth(max(self.width() - left - left // 2, 0))
            top += line.height()


class Cards(QWidget):
    """Likewise it places its own cards, which come and go during typing."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.cards: list[Card] = []
        self._count, self._compared = 0, False
        make_opaque(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figures(self, figures: tuple[Figure, ...], document: Document) -> None:
        """With pins, the line for a difference keeps its room while there is none to show.

        During a drag or typing, so does a card that goes, and the others stay still.
        """
        figures = figures[:MOST_CARDS]
        count = max(len(figures), self._count if document.in_gesture else 0)
        has_pins = bool(document.scenario.pins)
        compared = any(figure.difference or (has_pins and figure.amounts) for figure in figures)
        if (count, compared) != (self._count, self._compared):
            self._count, self._compared = count, compared
            self.cards += [Card(self, self._theme) for _ in figures[len(self.cards) :]]
            self._arrange()
        for card, figure in zip(self.cards, figures, strict=False):
            card.show_figure(figure, document)
        for index, card in enumerate(self.cards):
            show_if(card, index < len(figures))
        show_if(self, figures)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        if not self._count:
            return
        in_one_row = self.width() >= self._count * self._theme.px(NARROWEST)
        columns = self._count if in_one_row else min(self._count, 2)
        gap = self._theme.px(GAP)
        across = (self.width() + gap) / columns
        down = max(card.make_room(self._compared) for card in self.cards) + gap
        for index, card in enumerate(self.cards):
            line, place = divmod(index, columns)
            left, right = round(place * across), round((place + 1) * across) - gap
            card.setGeometry(left, line * down, right - left, down - gap)
        self.setFixedHeight(math.ceil(self._count / columns) * down - gap)
