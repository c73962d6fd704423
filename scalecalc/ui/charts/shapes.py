"""What a chart paints, in pixels.

Shapes are values. Two frames differ only where their shapes do, and only that is repainted.
"""

from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from scalecalc.models.arithmetic import Array
from scalecalc.ui.charts.frame import Box, Heights
from scalecalc.ui.charts.inks import Inks

RING_WIDTH = 1.8
BACKING_OPACITY = 0.85
BUBBLE_RADIUS = 4
_SMOOTH = QPainter.RenderHint.Antialiasing
_NO_PEN = QPen(Qt.PenStyle.NoPen)
_CORNERS = (QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1))

DotForm: TypeAlias = Literal["disc", "ring", "diamond"]


class ChartShape(Struct, frozen=True, cache_hash=True):
    bounds: Box
    colour: str

    def paint(self, painter: QPainter, inks: Inks) -> None:
        """The painter comes smooth, and is left so."""
        raise NotImplementedError


class Stroke(ChartShape, frozen=True):
    """A curve, from the left of its bounds to the right."""

    heights: Heights
    width: float
    dashed: bool

    def paint(self, painter: QPainter, inks: Inks) -> None:
        """A dense screen gets hairlines, which Qt draws six times faster than any wider line."""
        line = self.bounds.left, self.bounds.right, self.heights
        if inks.density is None or inks.density == 1:
            painter.strokePath(
                _path(_points(*line)), inks.pen(self.colour, self.width, self.dashed)
            )
            return
        width, pen = self.width * inks.theme.zoom, inks.hairline(self.colour, self.dashed)
        hairs = max(round(width * inks.density), 1)
        spread = (width - 1 / inks.density) / 2 if hairs > 1 else 0
        if self.dashed or hairs == 1:
            for path in _parallels(*line, spread, hairs):
                painter.strokePath(path, pen)
        else:  # a hard core, whose edge a hairline smooths
            outline = _ribbon(*line, spread)
            painter.setRenderHint(_SMOOTH, False)
            painter.fillPath(outline, inks.theme[self.colour])
            painter.setRenderHint(_SMOOTH)
            painter.strokePath(outline, pen)


class Wash(ChartShape, frozen=True):
    """The tint between two curves. It is too pale for a hard edge to show."""

    low: Heights
    high: Heights
    opacity: float

    def paint(self, painter: QPainter, inks: Inks) -> None:
        outline = _between(self.bounds.left, self.bounds.right, self.low, self.high)
        painter.setRenderHint(_SMOOTH, inks.density is None)
        painter.fillPath(outline, inks.tint(self.colour, self.opacity))
        painter.setRenderHint(_SMOOTH)


class Block(ChartShape, frozen=True):
    """A filled rectangle."""

    opacity: float = 1.0

    def paint(self, painter: QPainter, inks: Inks) -> None:
        painter.fillRect(self.bounds.rect.toRect(), inks.tint(self.colour, self.opacity))


class Segment(ChartShape, frozen=True):
    """A thin straight line."""

    ends: tuple[float, float, float, float]
    dashed: bool = False

    @classmethod
    def between(
        cls, x1: float, y1: float, x2: float, y2: float, colour: str, dashed: bool = False
    ) -> "Segment":
        bounds = Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
        return cls(bounds, colour, (x1, y1, x2, y2), dashed)

    def cuts(self, box: Box) -> bool:
        if not self.bounds.meets(box):
            return False
        sides = [self._side(x, y) for x in (box.left, box.right) for y in (box.top, box.bottom)]
        return min(sides) < 0 < max(sides)

    def crosses(self, other: "Segment") -> bool:
        return self._parts(other) and other._parts(self)

    def _parts(self, other: "Segment") -> bool:
        """Whether the other's ends are on opposite sides of this line."""
        return self._side(*other.ends[:2]) * self._side(*other.ends[2:]) < 0

    def _side(self, x: float, y: float) -> float:
        x1, y1, x2, y2 = self.ends
        return (x - x1) * (y2 - y1) - (y - y1) * (x2 - x1)

    def paint(self, painter: QPainter, inks: Inks) -> None:
        x1, y1, x2, y2 = self.ends
        painter.setRenderHint(_SMOOTH, x1 != x2 and y1 != y2)
        painter.setPen(inks.pen(self.colour, 1, self.dashed))
        painter.drawLine(QLineF(*self.ends))
        painter.setRenderHint(_SMOOTH)


class Dot(ChartShape, frozen=True):
    """A point. Its `rim` is in the page's colour, and sets it off from what lies under it."""

    form: DotForm = "disc"
    rim: float = 0

    def paint(self, painter: QPainter, inks: Inks) -> None:
        rect = self.bounds.rect
        centre, radius = rect.center(), rect.width() / 2
        if self.form == "ring":
            radius -= RING_WIDTH * inks.theme.zoom / 2
            painter.setPen(inks.pen(self.colour, RING_WIDTH))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, radius, radius)
            return
        painter.setPen(_NO_PEN)
        for colour, reach in (("page", radius), (self.colour, radius - self.rim)):
            painter.setBrush(inks.theme[colour])
            if self.form == "diamond":
                painter.drawConvexPolygon([centre + corner * reach for corner in _CORNERS])
            else:
                painter.drawEllipse(centre, reach, reach)


class Specks(ChartShape, frozen=True):
    """Many small dots of one kind."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]
    radius: float
    opacity: float
    square: bool

    def paint(self, painter: QPainter, inks: Inks) -> None:
        pen = QPen(inks.tint(self.colour, self.opacity), 2 * self.radius)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap if self.square else Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        painter.drawPoints(list(map(QPointF, self.xs, self.ys)))


class Lettering(ChartShape, frozen=True):
    text: str
    bold: bool = False
    backed: bool = False  # it lies on a line, which would strike it out

    def paint(self, painter: QPainter, inks: Inks) -> None:
        if self.backed:
            painter.fillRect(self.bounds.rect, inks.tint("page", BACKING_OPACITY))
        painter.setFont(inks.fonts[self.bold])
        painter.setPen(inks.theme[self.colour])
        corner = QPointF(self.bounds.left + 1, self.bounds.top)
        painter.drawStaticText(corner, inks.glyphs(self.text, self.bold))


class Bubble(ChartShape, frozen=True):
    """Text in the page's colour, on a rounded block."""

    text: str

    def paint(self, painter: QPainter, inks: Inks) -> None:
        painter.setPen(_NO_PEN)
        painter.setBrush(inks.theme[self.colour])
        painter.drawRoundedRect(self.bounds.rect, BUBBLE_RADIUS, BUBBLE_RADIUS)
        painter.setFont(inks.fonts[False])
        painter.setPen(inks.theme["page"])
        painter.drawText(self.bounds.rect, Qt.AlignmentFlag.AlignCenter, self.text)


# A line is an array of complex numbers, x + iy, so that a right angle is a product with i.
_Line: TypeAlias = np.typing.NDArray[np.complex128]


@lru_cache(maxsize=8)
def _columns(left: float, right: float, count: int) -> Array:
    return np.linspace(left, right, count)


def _points(left: float, right: float, heights: Heights) -> _Line:
    points: _Line = _columns(left, right, len(heights)) + 1j * np.array(heights)
    return points


def _normals(line: _Line) -> _Line:
    """Of length one, and square to the line at each of its points."""
    steps = line[1:] - line[:-1]
    steps /= abs(steps)
    along = np.concatenate((steps[:1], steps[:-1] + steps[1:], steps[-1:]))
    normals: _Line = 1j * along / abs(along)
    return normals


def _path(line: _Line) -> QPainterPath:
    path: QPainterPath = arrayToQPath(line.real, line.imag, finiteCheck=False)
    return path


def _loop(there: _Line, back: _Line) -> QPainterPath:
    return _path(np.concatenate((there, back[::-1])))


@lru_cache(maxsize=16)
def _between(left: float, right: float, low: Heights, high: Heights) -> QPainterPath:
    return _loop(_points(left, right, low), _points(left, right, high))


@lru_cache(maxsize=64)
def _ribbon(left: float, right: float, heights: Heights, spread: float) -> QPainterPath:
    line = _points(left, right, heights)
    aside = spread * _normals(line)
    return _loop(line + aside, line - aside)


@lru_cache(maxsize=64)
def _parallels(
    left: float, right: float, heights: Heights, spread: float, count: int
) -> list[QPainterPath]:
    line = _points(left, right, heights)
    if count == 1:
        return [_path(line)]
    aside = spread * _normals(line)
    return [_path(line + (2 * index / (count - 1) - 1) * aside) for index in range(count)]
