"""Wrapped text that ends in links, one for each offer."""

import re
import unicodedata
from bisect import bisect_left
from functools import lru_cache

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from scalecalc.scenario.change import Offer
from scalecalc.ui.theme import TEXT_PIXELS, Theme
from scalecalc.ui.widgets.basic import Label, explain, make_opaque, show_if, unbroken
from scalecalc.ui.widgets.links import Links
from scalecalc.ui.widgets.ruler import Ruler, ruler

BALLOON_WIDTH, BALLOON_GAP = 300, 6
LONGEST_WORD = 24  # a longer one, such as a path, may be broken, which a label would not do


class Paragraph(QFrame):
    """As tall as its text. It has no layout, so text of the same height moves nothing."""

    chosen = Signal(object)  # an offer's edit
    hides_when_empty = True

    def __init__(
        self, theme: Theme, colour: str = "plain", pixels: float = TEXT_PIXELS, bold: bool = False
    ) -> None:
        super().__init__()
        self.text = ""
        self.offers: tuple[Offer, ...] = ()
        self.label = Label(theme, "", colour, pixels, bold)
        self.label.setParent(self)
        self.label.setWordWrap(True)
        self.links: Links | None = None
        self._theme, self._ruler = theme, ruler(theme, pixels, bold)
        self._labels: tuple[str, ...] = ()  # of the links
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if self.hides_when_empty:
            self.hide()

    def set_text(self, text: str, offers: tuple[Offer, ...] = (), may_shrink: bool = True) -> None:
        labels, self.offers = tuple(offer.label for offer in offers), offers
        if (text, labels) == (self.text, self._labels):
            return
        if labels != self._labels:
            self._labels = labels
            self._own_links().show_links(labels)
            aligned = Qt.AlignmentFlag.AlignTop if labels else Qt.AlignmentFlag.AlignVCenter
            self.label.setAlignment(aligned)
        self.text = text
        self._fit(may_shrink)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(may_shrink=True)
        self._place()

    def _own_links(self) -> Links:
        if not self.links:
            self.links = Links(self, self._theme)
            self.links.setFont(self._ruler.font)
            self.links.linkActivated.connect(self._choose)
        return self.links

    def _fit(self, may_shrink: bool) -> None:
        self.label.setText(_wrappable(self.text))
        self._take_height(may_shrink)
        show_if(self, self.text or self._labels)

    def _take_height(self, may_shrink: bool) -> None:
        inside = self.contentsRect()
        height = self._height_of(self.label.text(), self._ruler, inside.width()) + 2 * inside.top()
        if height > self.minimumHeight() or (may_shrink and height != self.minimumHeight()):
            self.setFixedHeight(height)
        self._place()

    def _height_of(self, text: str, measure: Ruler, width: int) -> int:
        if self.links and self.offers:
            return self.links.room_after(text, measure, width).bottom() + 1
        return measure.wrapped(text, width).height

    def _place(self) -> None:
        """Text with links is centred here, as its label centres any other."""
        inside = self.contentsRect()
        if self.links and self.offers:
            room = self.links.room_after(self.label.text(), self._ruler, inside.width())
            inside.setTop(inside.top() + max(inside.height() - room.bottom() - 1, 0) // 2)
            self.links.setGeometry(room.translated(inside.topLeft()))
            if room.top() == 0:  # side by side, so new text need not repaint the links
                inside.setWidth(room.left())
        if inside != self.label.geometry():
            self.label.move(inside.topLeft())
            self.label.setFixedSize(inside.size().expandedTo(QSize(0, 0)))  # it asks for no layout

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
        self._outline: object = None
        make_opaque(self.label)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def would_fit(self, width: int, height: int) -> bool:
        """Whether the text would be whole in such a box, without its smallest type."""
        return self._height_of(_wrappable(self.text), self._rulers[-2], width) <= height

    def line_height(self) -> int:
        return self._rulers[0].pitch

    def resizeEvent(self, event: QResizeEvent) -> None:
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
            self._size, self._ruler = size, self._rulers[size]
            for label in filter(None, (self.label, self.links)):
                label.setFont(self._ruler.font)
        self.label.setText(shown := _wrappable(text))
        outline = (
            self._labels,
            self.size(),
            size,
            self._labels and self._ruler.wrapped(shown, self.width()),
        )
        if outline != self._outline:  # most edits move nothing
            self._outline = outline
            self._place()
        explain(self.label, "" if text == self.text else self.text)

    def _fits(self, text: str, size: int) -> bool:
        return self._height_of(_wrappable(text), self._rulers[size], self.width()) <= self.height()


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
        self.label.setText(_wrappable(self.text))
        if self.text and self.parentWidget() is not self._anchor.window():
            self.setParent(self._anchor.window())
            self._anchor.destroyed.connect(self.deleteLater)
            self._anchor.setProperty("follower", self)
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
    text = text.replace("20 : 1", unbroken("20 : 1"))
    if not text.isascii() and any(unicodedata.bidirectional(each) in ("R", "AL") for each in text):
        text = f"\N{LEFT-TO-RIGHT MARK}{text}"  # a name does not turn its sentence round
    if max(map(len, text.split()), default=0) <= LONGEST_WORD:
        return text
    return re.sub(rf"\S{{{LONGEST_WORD}}}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)
