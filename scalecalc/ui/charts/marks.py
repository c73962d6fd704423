"""Turns marks into shapes, labels, and the obstacles that labels must avoid."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from scalecalc.answers.plot import SERIES, Band, Bars, Curve, Guide, Mark, Point, Scatter, Shade
from scalecalc.ui.charts.dots import DotStyle
from scalecalc.ui.charts.frame import SAMPLES, Box, Frame
from scalecalc.ui.charts.inks import Inks
from scalecalc.ui.charts.labels import Disc, MarkLabel, Obstacles
from scalecalc.ui.charts.polyline import in_view
from scalecalc.ui.charts.shapes import (
    Block,
    ChartShape,
    Dot,
    Lettering,
    Segment,
    Specks,
    Stroke,
    Wash,
    Whisker,
)
from scalecalc.ui.charts.spots import GAP, AlongLine, AroundDot, BesideUpright, InCorners, Spots

WIDEST_LABEL = 190
BAND_OPACITY, SHADE_OPACITY, SPECK_OPACITY, BAR_OPACITY = 0.09, 0.07, 0.55, 0.8
SPECK_RADIUS, OUTLIER_RADIUS = 2.6, 4
THICKEST_BAR, BAR_SHARE, WHISKER_CAP = 26, 0.62, 3  # the share is of its row
RUN_RANK, OPTIMUM_RANK, PIN_RANK, DOT_RANK, LINE_RANK = range(5)

_PIN = DotStyle("ring", 7), PIN_RANK
_DOTS = {
    "run": (DotStyle("disc", 8, 1), RUN_RANK),
    "optimal": (DotStyle("diamond", 10, 1.4), OPTIMUM_RANK),
    "alert": (DotStyle("disc", 6.5, 0.8), PIN_RANK),
    "plain": (DotStyle("disc", 5, 0.6), DOT_RANK),
    "muted": (DotStyle("disc", 4.4, 0.6), DOT_RANK),
    "faint": (DotStyle("disc", SPECK_RADIUS), DOT_RANK),
} | dict.fromkeys(("pinned", *SERIES), _PIN)


class Layer:
    """Some marks, as they lie in one frame."""

    def __init__(self, frame: Frame, marks: Sequence[Mark], inks: Inks) -> None:
        self._frame, self._inks, self._zoom = frame, inks, inks.theme.zoom
        self.shapes: list[ChartShape] = []
        self.labels: list[MarkLabel] = []
        self.obstacles = Obstacles([], [], [])
        with np.errstate(all="ignore"):
            for mark in marks:
                self._add(mark)
        self.obstacles.discs.sort()
        self.labels.reverse()  # of equal rank, the topmost mark chooses first
        self.labels.sort(key=attrgetter("rank"))

    def _add(self, mark: Mark) -> None:
        match mark:
            case Curve():
                self._add_curve(mark)
            case Point():
                self._add_point(mark)
            case Band():
                self._add_band(mark)
            case Scatter():
                self._add_scatter(mark)
            case Guide():
                self._add_guide(mark)
            case Shade():
                self._add_shade(mark)
            case Bars():
                self._add_bars(mark)

    def _label(self, text: str, role: str, spots: Spots, rank: int = LINE_RANK) -> None:
        if not text:
            return
        area, bold = self._frame.area, rank == RUN_RANK
        room = min(WIDEST_LABEL * self._zoom, area.right - area.left - 2 * GAP)
        text, width = self._inks.fitted(text, room, bold)
        colour, size = "muted" if role == "faint" else role, (width, self._inks.line_height)
        self.labels.append(MarkLabel(text, colour, size, spots, rank, bold))

    def _add_curve(self, curve: Curve) -> None:
        frame = self._frame
        values = curve.y(frame.samples)
        heights = frame.heights(values)
        width = 1 if curve.dashed or curve.role in ("muted", "faint", "pinned") else 2
        first, last = 0, SAMPLES - 1
        if np.isnan(values).any():  # a curve ends where it is undefined
            defined = np.flatnonzero(~np.isnan(values)).tolist() or [0]
            first, last = defined[0], defined[-1]
        spare = width * self._zoom / 2
        top, bottom = frame.area.top - spare, frame.area.bottom + spare
        first, last = in_view(heights, first, last, top, bottom)
        if first == last:
            return
        drawn = heights[first : last + 1]
        left, right = (frame.area.left + frame.step * end for end in (first, last))
        bounds = Box(left, min(drawn) - spare, right, max(drawn) + spare)
        self.shapes.append(Stroke(bounds, _line_colour(curve.role), drawn, width, curve.dashed))
        self.obstacles.lines.append(heights)
        self._label(curve.label, curve.role, AlongLine(frame, heights, curve.contour))

    def _add_band(self, band: Band) -> None:
        low, high = map(self._frame.heights, band.bounds(self._frame.samples))
        bounds = replace(self._frame.area, top=min(low + high), bottom=max(low + high))
        self.shapes.append(Wash(bounds, band.role, low, high, BAND_OPACITY))

    def _add_point(self, point: Point) -> None:
        frame, (style, rank) = self._frame, _DOTS[point.role]
        x, y = round(frame.x.pixel(point.x), 2), round(frame.y.pixel(point.y), 2)
        radius = style.radius * self._zoom
        bounds = Box.around(x, y, radius)
        if not bounds.meets(frame.area):
            return
        self.shapes.append(Dot(bounds, point.role, style))
        named = point.named and bool(point.label)
        self.obstacles.discs.append(Disc(x, y, radius - 1, named))
        if named and frame.area.distance_to(x, y) < 1:
            around = AroundDot(frame.area, x, y, radius, point.role)
            self._label(point.label, point.role, around, rank)

    def _add_scatter(self, scatter: Scatter) -> None:
        frame, area, odd = self._frame, self._frame.area, scatter.role == "alert"
        across, down = frame.x.pixels(scatter.x), frame.y.pixels(scatter.y)
        seen = (area.left <= across) & (across <= area.right)
        seen &= (area.top <= down) & (down <= area.bottom)
        if not seen.any():
            return
        xs, ys = tuple(across[seen].tolist()), tuple(down[seen].tolist())
        radius = self._zoom * (OUTLIER_RADIUS if odd else SPECK_RADIUS)
        opacity = 1 if odd else SPECK_OPACITY
        self.shapes.append(Specks(area, scatter.role, xs, ys, radius, opacity, odd))
        self.obstacles.discs.extend(Disc(x, y, radius, False) for x, y in zip(xs, ys, strict=True))
        y, x = min(zip(ys, xs, strict=True))  # the highest dot carries the label
        around = AroundDot(area, x, y, radius + 1, scatter.role)
        role = "muted" if scatter.role == "plain" else scatter.role
        self._label(scatter.label, role, around)

    def _add_guide(self, guide: Guide) -> None:
        frame, area = self._frame, self._frame.area
        colour = _line_colour(guide.role)
        if guide.axis == "x":
            x = round(frame.x.pixel(guide.at))
            self.shapes.append(Segment.between(x, area.top, x, area.bottom, colour, dashed=True))
            self.obstacles.uprights.append(x)
            self._label(guide.label, guide.role, BesideUpright(area, x, self._inks.line_height))
        else:
            y = round(frame.y.pixel(guide.at))
            heights = (y,) * SAMPLES
            self.shapes.append(Segment.between(area.left, y, area.right, y, colour, dashed=True))
            self.obstacles.lines.append(heights)
            self._label(guide.label, guide.role, AlongLine(frame, heights))

    def _add_shade(self, shade: Shade) -> None:
        area = self._frame.area
        low, high = (
            round(min(max(self._frame.x.pixel(end), area.left), area.right))
            for end in (shade.low, shade.high)
        )
        spans = ((high, area.right), (area.left, low)) if shade.outside else ((low, high),)
        areas = [replace(area, left=left, right=right) for left, right in spans if left < right]
        self.shapes += [Block(each, shade.role, SHADE_OPACITY) for each in areas]
        room = self._inks.fitted(shade.label, WIDEST_LABEL * self._zoom)[1] + 2 * GAP
        wide = [each for each in areas if each.right - each.left >= room]
        self._label(shade.label, "muted", InCorners(wide))

    def _add_bars(self, mark: Bars) -> None:
        frame, area, count = self._frame, self._frame.area, len(mark.bars)
        for index, bar in enumerate(mark.bars):
            half = min(BAR_SHARE * frame.rect.height() / count, THICKEST_BAR * self._zoom) / 2
            y, end = round(frame.row(index, count)), max(round(frame.x.pixel(bar.value)), area.left)
            body = Box(area.left, round(y - half), end, round(y + half))
            self.shapes.append(Block(body, _line_colour(bar.role), BAR_OPACITY))
            if bar.likely:
                low, high = (round(frame.x.pixel(bound)) for bound in bar.likely)
                cap = round(WHISKER_CAP * self._zoom)
                self.shapes.append(Whisker(Box(low, y - cap, high, y + cap), "plain"))
                end = max(end, high)
            self._write_value(bar.text, end, y, bar.role == "run")

    def _write_value(self, text: str, end: float, y: float, bold: bool) -> None:
        """After the bar's end; or, where there is no room for that, over it."""
        area, height = self._frame.area, self._inks.line_height
        text, width = self._inks.fitted(text, area.right - area.left, bold)
        left, top = min(end + GAP + 1, area.right - width), y - height // 2
        box = Box(left, top, left + width, top + height)
        self.shapes.append(Lettering(box, "plain", text, bold, backed=left < end))


def _line_colour(role: str) -> str:
    """Grey is paler as a line than as text."""
    return "faint" if role == "muted" else role
