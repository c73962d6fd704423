"""Names the mark under the pointer, and gives its values."""

from collections.abc import Iterator
from math import hypot, isfinite

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QPointF

from scalecalc.answers.plot import Axis, Bar, Curve, Plot, Point, Scatter
from scalecalc.ui.charts.dots import DotStyle
from scalecalc.ui.charts.frame import Box, Frame
from scalecalc.ui.charts.inks import Inks
from scalecalc.ui.charts.paper import bars_of
from scalecalc.ui.charts.shapes import Bubble, ChartShape, Dot

DOT_PULL = 14  # pixels further from the pointer than a curve that a dot may be, and still be chosen
PADDING = 3
MARKER = DotStyle("disc", 3)


class Readout(Struct, frozen=True):
    x: float  # in pixels
    y: float
    name: str
    values: str

    @property
    def text(self) -> str:
        return f"{self.name}: {self.values}" if self.name else self.values


def read_off(plot: Plot, frame: Frame, pointer: QPointF) -> Readout | None:
    if not frame.rect.contains(pointer):
        return None
    if bars := bars_of(plot):
        return _read_bar(bars, plot.x, frame, pointer)
    nearby = [
        (hypot(at.x() - pointer.x(), at.y() - pointer.y()) - pull, name, x, y)
        for name, x, y, pull in _candidates(plot, frame, pointer)
        if frame.rect.contains(at := frame.place(x, y))
    ]
    if not nearby:
        return None
    _, name, x, y = min(reversed(nearby), key=lambda each: each[0])  # of equals, the topmost
    values = f"{_read(plot.x, x)} → {_read(plot.y, y)}"
    return Readout(frame.x.pixel(x), frame.y.pixel(y), name, values)


def readout_shapes(readout: Readout, area: Box, inks: Inks) -> list[ChartShape]:
    """A marker, and a bubble over it or under it. Only the name is ever cut short."""
    x, y, padding = readout.x, readout.y, inks.theme.px(PADDING)
    room = area.right - area.left - 2 * padding - inks.width(f": {readout.values}")
    text = replace(readout, name=inks.fitted(readout.name, room)[0]).text
    width, height = inks.width(text) + 2 * padding, inks.line_height + 2 * padding
    left = round(max(min(x - width / 2, area.right - width), area.left))
    top = round(y - 1.5 * height if y - 1.5 * height > area.top else y + height / 2)
    return [
        Dot(Box.around(x, y, MARKER.radius * inks.theme.zoom), "plain", MARKER),
        Bubble(Box(left, top, left + width, top + height), "plain", text),
    ]


def _read(axis: Axis, value: float) -> str:
    return (axis.readout or axis.format)(value)


def _read_bar(bars: tuple[Bar, ...], axis: Axis, frame: Frame, pointer: QPointF) -> Readout:
    rows = [frame.row(index, len(bars)) for index in range(len(bars))]
    y, bar = min(zip(rows, bars, strict=True), key=lambda row: abs(row[0] - pointer.y()))
    values = bar.text
    if bar.likely:
        values += f", likely {_read(axis, bar.likely[0])} to {_read(axis, bar.likely[1])}"
    x = min(max(frame.x.pixel(bar.value), frame.area.left), frame.area.right)
    return Readout(x, y, bar.label, values)


def _candidates(
    plot: Plot, frame: Frame, pointer: QPointF
) -> Iterator[tuple[str, float, float, float]]:
    """Each mark's name, its place nearest to the pointer, and its pull."""
    x = frame.x.value(pointer.x())
    for mark in (*plot.backdrop, *plot.marks):
        if isinstance(mark, Point):
            yield mark.label, mark.x, mark.y, DOT_PULL
        elif isinstance(mark, Scatter) and len(mark.x):
            across, down = frame.x.pixels(mark.x), frame.y.pixels(mark.y)
            i = int(np.hypot(across - pointer.x(), down - pointer.y()).argmin())
            yield mark.names[i] if mark.names else mark.label, mark.x[i], mark.y[i], DOT_PULL
        elif isinstance(mark, Curve):
            with np.errstate(all="ignore"):
                y = float(np.ravel(mark.y(np.array([x])))[0])
            if isfinite(y):
                yield mark.label, x, y, 0
