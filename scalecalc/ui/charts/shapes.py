"""What a chart paints, in pixels.

Shapes are values. Two frames differ only where their shapes do, and only that is repainted.
"""

from functools import lru_cache
from itertools import pairwise
from math import hypot

from msgspec import Struct
from msgspec.structs import astuple
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from scalecalc.ui.charts.dots import DotStyle, paint_dot
from scalecalc.ui.charts.frame import Box, Heights
from scalecalc.ui.charts.inks import Inks
from scalecalc.ui.charts.polyline import Corners, corners, parallel

BACKING_OPACITY = 0.85
BUBBLE_RADIUS = 4
# In the screen's pixels. Less overlap leaves seams; more, or a thinner line, shows knots.
OVERLAP, THINNEST_PIECE = 0.5, 2
_SMOOTH = QPainter.RenderHint.Antialiasing
_NO_PEN = QPen(Qt.PenStyle.NoPen)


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
        """Qt joins a wide line slowly, so a screen gets overlapping pieces, or else hairlines."""
        line = self.bounds.left, self.bounds.right, self.heights
        if inks.density is None:
            painter.setPen(inks.pen(self.colour, self.width, self.dashed))
            painter.drawPolyline(_points(corners(*line)))
        elif self.dashed or self.width * inks.density < THINNEST_PIECE:
            painter.setPen(inks.hairline(self.colour, self.dashed))
            for hair in _hairs(*line, self.width * inks.theme.zoom, inks.density):
                painter.drawPolyline(hair)
        else:
            painter.setPen(inks.pen(self.colour, self.width))
            painter.drawLines(_pieces(*line, inks.density))


class Wash(ChartShape, frozen=True):
    """The tint between two curves. It is too pale for a hard edge to show."""

    low: Heights
    high: Heights
    opacity: float

    def paint(self, painter: QPainter, inks: Inks) -> None:
        outline = _between(self.bounds.left, self.bounds.right, self.low, self.high)
        painter.setRenderHint(_SMOOTH, inks.density is None)
        painter.setPen(_NO_PEN)
        painter.setBrush(inks.tint(self.colour, self.opacity))
        painter.drawPolygon(outline)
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
        left, right = (x1, x2) if x1 < x2 else (x2, x1)
        top, bottom = (y1, y2) if y1 < y2 else (y2, y1)
        return cls(Box(left, top, right, bottom), colour, (x1, y1, x2, y2), dashed)

    def cuts(self, box: Box) -> bool:
        if not self.bounds.meets(box):
            return False
        return (
            self._side(box.left, box.top) * self._side(box.right, box.bottom) < 0
            or self._side(box.right, box.top) * self._side(box.left, box.bottom) < 0
        )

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


class Whisker(ChartShape, frozen=True):
    """A thin line across its bounds, with an upright at each end."""

    def paint(self, painter: QPainter, inks: Inks) -> None:
        left, top, right, bottom = astuple(self.bounds)
        middle = (top + bottom) / 2
        uprights = QLineF(left, top, left, bottom), QLineF(right, top, right, bottom)
        painter.setRenderHint(_SMOOTH, False)
        painter.setPen(inks.pen(self.colour))
        painter.drawLines([QLineF(left, middle, right, middle), *uprights])
        painter.setRenderHint(_SMOOTH)


class Dot(ChartShape, frozen=True):
    style: DotStyle

    def paint(self, painter: QPainter, inks: Inks) -> None:
        box = self.bounds
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        paint_dot(painter, x, y, self.style, self.colour, inks)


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


def _points(line: Corners) -> list[QPointF]:
    return [*map(QPointF, *line)]


@lru_cache(maxsize=16)
def _between(left: float, right: float, low: Heights, high: Heights) -> QPolygonF:
    return QPolygonF(_points(corners(left, right, low)) + _points(corners(left, right, high))[::-1])


@lru_cache(maxsize=64)
def _pieces(left: float, right: float, heights: Heights, density: float) -> list[QLineF]:
    pieces = []
    for (x, y), (to_x, to_y) in pairwise(zip(*corners(left, right, heights), strict=True)):
        across, down = to_x - x, to_y - y
        extra = OVERLAP / density / hypot(across, down)
        pieces.append(QLineF(x, y, to_x + across * extra, to_y + down * extra))
    return pieces


@lru_cache(maxsize=64)
def _hairs(
    left: float, right: float, heights: Heights, width: float, density: float
) -> list[QPolygonF]:
    """Side by side, as many as fill the width."""
    line, count = corners(left, right, heights), round(width * density)
    if count < 2:
        return [QPolygonF(_points(line))]
    span = width - 1 / density
    return [
        QPolygonF(_points(parallel(line, (at / (count - 1) - 0.5) * span))) for at in range(count)
    ]
