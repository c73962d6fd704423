"""How a point looks."""

from functools import lru_cache
from math import ceil
from typing import Literal

from msgspec import Struct
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap

from scalecalc.ui.charts.inks import Inks

RING_WIDTH = 1.8
_CORNERS = (QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1))


class DotStyle(Struct, frozen=True, cache_hash=True):
    """In pixels, before any zoom."""

    form: Literal["disc", "ring", "diamond"]
    radius: float
    rim: float = 0  # in the page's colour, to set it off from what lies under it


def paint_dot(
    painter: QPainter, x: float, y: float, style: DotStyle, colour: str, inks: Inks
) -> None:
    """A screen gets a ready stamp, on the nearest of its own pixels."""
    if density := inks.density:
        stamp, reach = _stamp(style, colour, inks, density)
        left, top = round(x * density) - reach, round(y * density) - reach
        painter.drawPixmap(QPointF(left / density, top / density), stamp)
    else:
        _draw(painter, QPointF(x, y), style, colour, inks)


@lru_cache(maxsize=64)
def _stamp(style: DotStyle, colour: str, inks: Inks, density: float) -> tuple[QPixmap, int]:
    """With the screen's pixels from its edge to its centre."""
    reach = ceil(style.radius * inks.theme.zoom * density)
    stamp = QPixmap(2 * reach, 2 * reach)
    stamp.setDevicePixelRatio(density)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw(painter, QPointF(reach / density, reach / density), style, colour, inks)
    return stamp, reach


def _draw(painter: QPainter, centre: QPointF, style: DotStyle, colour: str, inks: Inks) -> None:
    zoom = inks.theme.zoom
    if style.form == "ring":
        radius = (style.radius - RING_WIDTH / 2) * zoom
        painter.setPen(inks.pen(colour, RING_WIDTH))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, radius, radius)
        return
    painter.setPen(Qt.PenStyle.NoPen)
    for fill, radius in (
        ("page", style.radius * zoom),
        (colour, (style.radius - style.rim) * zoom),
    ):
        painter.setBrush(inks.theme[fill])
        if style.form == "diamond":
            painter.drawConvexPolygon([centre + corner * radius for corner in _CORNERS])
        else:
            painter.drawEllipse(centre, radius, radius)
