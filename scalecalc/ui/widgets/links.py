"""The links at the end of a paragraph."""

from html import escape

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import Label, unbroken
from scalecalc.ui.widgets.ruler import Ruler

_BETWEEN = " · "


class Links(Label):
    """They stand apart from the text before them, since markup is slow to change."""

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(theme)
        self._plain = ""
        self.setParent(parent)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def show_links(self, labels: tuple[str, ...]) -> None:
        style = f"color: {self._theme['run'].name()}; text-decoration: none"
        anchors = (
            f'<a href="{index}" style="{style}">{escape(unbroken(label))}</a>'
            for index, label in enumerate(labels)
        )
        self._plain = _BETWEEN.join(map(unbroken, labels))
        self.setText(_BETWEEN.join(anchors))
        self.setVisible(bool(labels))

    def room_after(self, text: str, measure: Ruler, width: int) -> QRect:
        """At the end of the text's last line if they all fit there, and else below it."""
        before, space = measure.wrapped(text, width), measure.width(" ")
        left, needed = before.end + space, measure.width(self._plain) + space
        if text and left + needed <= width:
            return QRect(left, before.last_line, needed, before.height - before.last_line)
        return QRect(0, before.height, width, measure.wrapped(self._plain, width).height)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Tab lands on a link. Qt would stop on the label first, with nothing to show for it."""
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.TabFocusReason and not self.hasSelectedText():
            self.focusNextChild()
