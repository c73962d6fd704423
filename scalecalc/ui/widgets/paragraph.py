"""Wrapped text that ends in links, one for each offer."""

import re
from bisect import bisect_left
from functools import lru_cache
from html import escape

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from scalecalc.scenario.change import Offer
from scalecalc.ui.theme import TEXT_PIXELS, Theme
from scalecalc.ui.widgets.basic import Label, explain, show_if
from scalecalc.ui.widgets.ruler import ruler

BALLOON_WIDTH, BALLOON_GAP = 300, 6
_NO_BREAK = "\N{NO-BREAK SPACE}"
LONGEST_WORD = 24  # a longer one, such as a path, may be broken, which a label would not do


class LinkLabel(Label):
    has_links = False

    def allow_links(self, has_links: bool) -> None:
        self.has_links, flags = has_links, Qt.TextInteractionFlag
        clickable = flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard
        self.clear()
        self.setTextFormat(Qt.TextFormat.RichText if has_links else Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(clickable if has_links else flags.NoTextInteraction)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if has_links else Qt.FocusPolicy.NoFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Markup is laid out as it is painted, and then needlessly asks to be painted again."""
        super().paintEvent(event)
        if self.has_links:
            QCoreApplication.removePostedEvents(self, QEvent.Type.UpdateLater)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Tab lands on a link. Qt would stop on the label first, with nothing to show for it."""
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.TabFocusReason and not self.hasSelectedText():
            self.focusNextChild()


class Paragraph(QFrame):
    """As tall as its text. Its label is in no layout, so text of the same height moves nothing."""

    chosen = Signal(object)  # an offer's edit
    hides_when_empty = True

    def __init__(
        self, theme: Theme, colour: str = "plain", pixels: float = TEXT_PIXELS, bold: bool = False
    ) -> None:
        super().__init__()
        self.text = ""
        self.offers: tuple[Offer, ...] = ()
        self._theme = theme
        self._links: tuple[str, ...] = ()
        self.label = LinkLabel(theme, "", colour, pixels, bold)
        self.label.setParent(self)
        self.label.setWordWrap(True)
        self.label.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.label.linkActivated.connect(self._choose)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if self.hides_when_empty:
            self.hide()

    def set_text(self, text: str, offers: tuple[Offer, ...] = (), may_shrink: bool = True) -> None:
        links, self.offers = tuple(offer.label for offer in offers), offers
        if (text, links) != (self.text, self._links):
            self.text, self._links = text, links
            self._fit(may_shrink)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.label.setGeometry(self.contentsRect())
        if event.size().width() != event.oldSize().width():
            self._fit(may_shrink=True)

    def _fit(self, may_shrink: bool) -> None:
        self._write(self.text)
        self._take_height(may_shrink)
        show_if(self, self.text or self._links)

    def _take_height(self, may_shrink: bool) -> None:
        inside = self.contentsRect()
        height = max(self.label.heightForWidth(inside.width()), 0) + 2 * inside.top()
        if height > self.minimumHeight() or (may_shrink and height != self.minimumHeight()):
            self.setFixedHeight(height)
        self.label.setGeometry(self.contentsRect())

    def _write(self, text: str) -> None:
        """Only text with links is markup, which is slower to lay out."""
        text = _wrappable(text)
        if self._links:
            style = f"color: {self._theme['run'].name()}; text-decoration: none"
            anchors = (
                f'<a href="{index}" style="{style}">{escape(_unbroken(link))}</a>'
                for index, link in enumerate(self._links)
            )
            text = f"{escape(text)} {' · '.join(anchors)}"
        if bool(self._links) != self.label.has_links:
            self.label.allow_links(bool(self._links))
        self.label.setText(text)

    def _choose(self, link: str) -> None:
        self.chosen.emit(self.offers[int(link)].edit)


class FittedParagraph(Paragraph):
    """Text in a box whose size its owner sets, so that no text moves anything.

    It takes the first of `sizes` that fits. Past the last it is cut short, and keeps its links.
    """

    hides_when_empty = False

    def __init__(
        self, theme: Theme, colour: str, sizes: tuple[float, ...], bold: bool = False
    ) -> None:
        super().__init__(theme, colour, sizes[0], bold)
        self._rulers = [ruler(theme, pixels, bold) for pixels in sizes]
        self._size = 0
        self.label.setAutoFillBackground(True)  # so that nothing behind it is repainted
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def would_fit(self, width: int, height: int) -> bool:
        """Whether the text would be whole in such a box, without its smallest type."""
        return self._height_of(self.text, -2, width) <= height

    def line_height(self) -> int:
        return self._rulers[0].line_height

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.label.resize(self.size())
        self._fit(may_shrink=True)

    def _fit(self, may_shrink: bool) -> None:
        """Without `may_shrink` the type does not grow again, or it would flicker in a drag."""
        text, sizes = self.text, range(0 if may_shrink else self._size, len(self._rulers))
        size = next((size for size in sizes if self._fits(text, size)), None)
        if size is None:
            size = sizes[-1]
            too_long = bisect_left(
                range(len(text)), True, key=lambda end: not self._fits(f"{text[:end]}…", size)
            )
            text = f"{text[: max(too_long - 1, 0)]}…" if text else ""
        if size != self._size:
            self._size = size
            self.label.setFont(self._rulers[size].font)
        self._write(text)
        explain(self.label, "" if text == self.text else self.text)

    def _fits(self, text: str, size: int) -> bool:
        return self._height_of(text, size, self.width()) <= self.height()

    def _height_of(self, text: str, size: int, width: int) -> int:
        whole = f"{_wrappable(text)} {' · '.join(map(_unbroken, self._links))}".strip()
        return self._rulers[size].height(whole, width)


class Balloon(Paragraph):
    """An error that floats over the window beside `anchor`. It goes in no layout."""

    def __init__(self, theme: Theme, anchor: QWidget) -> None:
        super().__init__(theme, "error", 12)
        self._anchor = anchor
        self.setObjectName("balloon")
        self.setParent(anchor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (
            QEvent.Type.Move,
            QEvent.Type.Resize,
            QEvent.Type.Show,
            QEvent.Type.Hide,
        ):
            self._follow()
        return False

    def _fit(self, may_shrink: bool) -> None:
        self._write(self.text)
        if self.text and self.parentWidget() is not self._anchor.window():
            self.setParent(self._anchor.window())
            self._anchor.destroyed.connect(self.deleteLater)
            self._anchor.setProperty("follower", self.label)
        holder: QWidget | None = self._anchor
        while holder:  # the anchor moves with each of these, which are watched only for a while
            if self.text:
                holder.installEventFilter(self)
            else:
                holder.removeEventFilter(self)
            holder = holder.parentWidget()
        self._follow()

    def _follow(self) -> None:
        """To the right if there is room, so that it covers no other field of a form."""
        anchor, window = self._anchor, self._anchor.window()
        show_if(self, self.text and anchor.isVisible())
        if self.isHidden():
            return
        gap = self._theme.px(BALLOON_GAP)
        room = window.rect().adjusted(gap, gap, -gap, -gap)
        self.setFixedWidth(min(self._theme.px(BALLOON_WIDTH), room.width()))
        self._take_height(may_shrink=True)
        beside = QRect(anchor.mapTo(window, QPoint()), anchor.size())
        left, top = beside.right() + gap, min(beside.top(), room.bottom() - self.height())
        if left + self.width() > room.right():
            left, top = max(beside.right() - self.width(), room.left()), beside.bottom() + gap
            if top + self.height() > room.bottom():
                top = beside.top() - gap - self.height()
        self.move(left, max(top, room.top()))
        self.raise_()


@lru_cache(maxsize=16)  # text is measured, and then written
def _wrappable(text: str) -> str:
    text = text.replace("20 : 1", _unbroken("20 : 1"))
    if max(map(len, text.split()), default=0) <= LONGEST_WORD:
        return text
    return re.sub(rf"\S{{{LONGEST_WORD}}}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)


def _unbroken(text: str) -> str:
    return text.replace(" ", _NO_BREAK)
