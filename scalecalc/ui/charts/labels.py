"""Finds room for each label, clear of the curves, the points and the other labels."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF

from scalecalc.ui.charts.frame import SAMPLES, Frame

_ALONG = [
    round(share * (SAMPLES - 1))
    for share in (0.8, 0.62, 0.92, 0.45, 0.3, 0.15, 0.7, 0.53, 0.38, 0.22, 0.06)
]


class Label(NamedTuple):
    text: str
    colour: str
    candidates: Callable[[QSizeF], Iterable[QRectF]]  # the places that it may take, best first
    size: QSizeF
    upright: float | None = None  # the x of the upright line that it names


class Placed(NamedTuple):
    label: Label
    box: QRectF
    choice: int  # which of its candidates
    on_a_line: bool  # there was no clear room, so it needs a background


class Obstacles(NamedTuple):
    lines: list[list[float]]  # a height at each of the frame's columns
    uprights: list[float]
    boxes: list[QRectF]


class Room:
    """The plotting area, less what is drawn in it. Each label that is placed takes its share."""

    def __init__(self, frame: Frame, *layers: Obstacles) -> None:
        self._area = frame.rect
        self._left, self._step = frame.rect.left(), frame.rect.width() / (SAMPLES - 1)
        self._lines = [line for layer in layers for line in layer.lines]
        self._uprights = [x for layer in layers for x in layer.uprights]
        self._boxes = [box for layer in layers for box in layer.boxes]

    def place(self, label: Label, before: Placed | None) -> Placed | None:
        """As `before` if that still suits; or in the first clear place; or on a line."""
        placed = (before and self._again(label, before)) or self._search(label)
        if placed:
            self._boxes.append(placed.box)
        return placed

    def _again(self, label: Label, before: Placed) -> Placed | None:
        box = (
            before.box
            if label is before.label
            else next(islice(label.candidates(label.size), before.choice, None), None)
        )
        if (
            box is None
            or not self._is_free(box)
            or not (before.on_a_line or self._is_clear(label, box))
        ):
            return None
        return Placed(label, box, before.choice, before.on_a_line)

    def _search(self, label: Label) -> Placed | None:
        fallback = None
        for choice, box in enumerate(label.candidates(label.size)):
            if self._is_free(box):
                if self._is_clear(label, box):
                    return Placed(label, box, choice, on_a_line=self._crosses_an_upright(box))
                fallback = fallback or Placed(label, box, choice, on_a_line=True)
        return fallback

    def _is_clear(self, label: Label, box: QRectF) -> bool:
        """Uprights stand so close that their own labels must be allowed to cross them."""
        return not self._crosses_a_line(box) and bool(
            label.upright or not self._crosses_an_upright(box)
        )

    def _is_free(self, box: QRectF) -> bool:
        return self._area.contains(box) and not any(map(box.intersects, self._boxes))

    def _crosses_a_line(self, box: QRectF) -> bool:
        left, right, top, bottom = box.left(), box.right(), box.top() + 2, box.bottom() - 2
        first = max(int((left - self._left) / self._step), 0)
        last = int((right - self._left) / self._step) + 2
        for line in self._lines:
            part = line[first:last]
            if min(part) < bottom and max(part) > top:
                return True
        return False

    def _crosses_an_upright(self, box: QRectF) -> bool:
        return any(box.left() < x < box.right() for x in self._uprights)


def around_point(
    point: QPointF, size: QSizeF, radius: float, under: bool = False
) -> Iterator[QRectF]:
    x, y, width, height = point.x(), point.y(), size.width(), size.height()
    for gap in (radius, radius + height * 0.45):
        right, left, above, below = x + gap, x - gap - width, y - gap - height, y + gap
        middle = y - height / 2
        corners = (
            (right - 3, above), (left + 3, below), (x - width / 2, above), (x - width / 2, below),
            (left + 3, above), (right - 3, below), (right + 2, middle), (left - 2, middle),
        )  # fmt: skip
        if under:
            yield QRectF(x - width / 2, below, width, height)
        yield from (QRectF(a, b, width, height) for a, b in corners)


def along_line(frame: Frame, line: list[float], contour: bool, size: QSizeF) -> Iterator[QRectF]:
    """On the line itself comes first. It is never clear, and so is the fallback."""
    width, height, top, bottom = size.width(), size.height(), frame.rect.top(), frame.rect.bottom()
    points = [(float(frame.columns[i]), line[i]) for i in _ALONG if top < line[i] < bottom]
    for x, y in points:
        yield QRectF(x - width / 2, y - height / 2, width, height)
        if not contour:
            right, left, above, below = x + 4, x - width - 4, y - height - 3, y + 3
            for corner in ((right, above), (left, below), (left, above), (right, below)):
                yield QRectF(*corner, width, height)


def beside_upright(frame: Frame, x: float, size: QSizeF) -> Iterator[QRectF]:
    width, height = size.width(), size.height()
    for line in range(int(frame.rect.height() / height)):
        y = frame.rect.top() + line * height
        yield QRectF(x + 4, y, width, height)
        yield QRectF(x - 4 - width, y, width, height)


def inside(area: QRectF, size: QSizeF) -> Iterator[QRectF]:
    for y in (area.top() + 2, area.bottom() - size.height() - 2):
        for x in (area.right() - size.width() - 4, area.left() + 4):
            if area.contains(box := QRectF(QPointF(x, y), size)):
                yield box
