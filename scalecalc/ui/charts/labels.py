"""Finds room for each label, clear of the curves, the points and the other labels."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF

from scalecalc.ui.charts.frame import SAMPLES, Frame

_ALONG = [
    round(share * (SAMPLES - 1))
    for share in (0.8, 0.62, 0.92, 0.45, 0.3, 0.15, 0.7, 0.53, 0.38, 0.22, 0.06)
]


class Placed(NamedTuple):
    box: QRectF
    text: str
    colour: str
    on_a_line: bool  # there was no clear room, so it needs a background


class Obstacles:
    def __init__(self, frame: Frame) -> None:
        self._left, self._step = frame.rect.left(), frame.rect.width() / (SAMPLES - 1)
        self.lines: list[list[float]] = []  # a height at each of the frame's columns
        self.uprights: list[float] = []
        self.boxes: list[QRectF] = []

    def covers(self, box: QRectF) -> bool:
        return any(map(box.intersects, self.boxes))

    def crosses(self, box: QRectF) -> bool:
        left, top, width, height = box.x(), box.y(), box.width(), box.height()
        first = max(int((left - self._left) / self._step), 0)
        last = int((left + width - self._left) / self._step) + 2
        for line in self.lines:
            part = line[first:last]
            if min(part) < top + height - 2 and max(part) > top + 2:
                return True
        return any(left < x < left + width for x in self.uprights)


def find_room(
    candidates: Iterable[QRectF], within: QRectF, obstacles: Iterable[Obstacles]
) -> tuple[QRectF, bool] | None:
    """The first clear box, or failing that the first that only crosses a line."""
    fallback = None
    for box in candidates:
        if within.contains(box) and not any(each.covers(box) for each in obstacles):
            if not any(each.crosses(box) for each in obstacles):
                return box, False
            fallback = fallback or box
    return (fallback, True) if fallback else None


def around_point(point: QPointF, size: QSizeF, radius: float) -> Iterator[QRectF]:
    x, y, width, height = point.x(), point.y(), size.width(), size.height()
    for gap in (radius, radius + height * 0.7):
        right, left, above, below = x + gap, x - gap - width, y - gap - height, y + gap
        middle = y - height / 2
        corners = (
            (right - 3, above), (left + 3, below), (x - width / 2, above), (x - width / 2, below),
            (left + 3, above), (right - 3, below), (right + 2, middle), (left - 2, middle),
        )  # fmt: skip
        yield from (QRectF(a, b, width, height) for a, b in corners)


def along_line(frame: Frame, line: list[float], size: QSizeF) -> Iterator[QRectF]:
    width, height, top, bottom = size.width(), size.height(), frame.rect.top(), frame.rect.bottom()
    for column in _ALONG:
        if top < (y := line[column]) < bottom:
            x = float(frame.columns[column])
            for a, b in (
                (x + 4, y - height - 3),
                (x - width - 4, y + 3),
                (x - width - 4, y - height - 3),
                (x + 4, y + 3),
            ):
                yield QRectF(a, b, width, height)


def beside_upright(frame: Frame, x: float, size: QSizeF) -> Iterator[QRectF]:
    width, height = size.width(), size.height()
    for line in reversed(range(int(frame.rect.height() / height))):
        y = frame.rect.top() + line * height
        yield QRectF(x + 4, y, width, height)
        yield QRectF(x - 4 - width, y, width, height)


def inside(area: QRectF, size: QSizeF) -> Iterator[QRectF]:
    for y in (area.top() + 2, area.bottom() - size.height() - 2):
        for x in (area.right() - size.width() - 4, area.left() + 4):
            if area.contains(box := QRectF(QPointF(x, y), size)):
                yield box
