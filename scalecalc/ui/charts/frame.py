"""From real units to pixels and back. Logarithms go no further than the charts."""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace
from PySide6.QtCore import QPointF, QRectF

from scalecalc.answers.plot import Axis
from scalecalc.models.arithmetic import Array, Numbers

SAMPLES = 56  # of a curve, evenly across the view
TINIEST = 1e-300  # stands for zero and below, on a log axis
OFF_STAGE = 3  # plot lengths away, where anything further is drawn

Span: TypeAlias = tuple[float, float]
Heights: TypeAlias = tuple[float, ...]  # in pixels, one for each sample


class Box(Struct, frozen=True):
    """A rectangle in pixels. Thousands are tested a second, and Qt's cost more to reach."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, radius: float) -> "Box":
        return cls(x - radius, y - radius, x + radius, y + radius)

    @classmethod
    def enclosing(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*map(astuple, boxes), strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def rect(self) -> QRectF:
        return QRectF(self.left, self.top, self.right - self.left, self.bottom - self.top)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def meets(self, other: "Box") -> bool:
        return (
            self.top < other.bottom
            and other.top < self.bottom
            and self.left < other.right
            and other.left < self.right
        )

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.top <= other.top
            and other.bottom <= self.bottom
        )

    def distance_to(self, x: float, y: float) -> float:
        across = self.left - x if x < self.left else x - self.right if x > self.right else 0
        down = self.top - y if y < self.top else y - self.bottom if y > self.bottom else 0
        return math.hypot(across, down)


def span(axis: Axis) -> Span:
    """The axis's ends, on the scale that it is drawn in. One value gets room on both sides."""
    low, high = (math.log10(axis.low), math.log10(axis.high)) if axis.log else (axis.low, axis.high)
    return (low, high) if low < high else (low - 0.5, low + 0.5)


def showing(axis: Axis, ends: Span) -> Axis:
    low, high = (10.0**end if axis.log else end for end in ends)
    return replace(axis, low=low, high=high)


class Scale:
    """An axis, laid between two pixels."""

    def __init__(self, axis: Axis, first_pixel: float, last_pixel: float) -> None:
        self.axis = axis
        low, high = span(axis)
        self._slope = (last_pixel - first_pixel) / (high - low)
        self._offset = first_pixel - self._slope * low
        reach = OFF_STAGE * abs(last_pixel - first_pixel)
        self._least, self._most = first_pixel - reach, first_pixel + reach

    def pixel(self, value: float) -> float:
        """What is infinite or undefined lands well outside the plot."""
        drawn = math.log10(max(value, TINIEST)) if self.axis.log else float(value)
        return min(self._most, max(self._least, drawn * self._slope + self._offset))

    def pixels(self, values: Numbers) -> Array:
        drawn = np.log10(np.maximum(values, TINIEST)) if self.axis.log else np.asarray(values)
        pixels: Array = np.fmin(
            np.fmax(drawn * self._slope + self._offset, self._least), self._most
        )
        return pixels

    def value(self, pixel: float) -> float:
        drawn = (pixel - self._offset) / self._slope
        return 10.0**drawn if self.axis.log else drawn


class Frame:
    """The plotting area, and the range in view."""

    def __init__(self, area: Box, x: Axis, y: Axis) -> None:
        self.area, self.rect, self.clip = area, area.rect, area.rect.toRect()
        self.x = Scale(x, area.left, area.right)
        self.y = Scale(y, area.bottom, area.top)
        self.samples = x.sample(SAMPLES)
        self.step = (area.right - area.left) / (SAMPLES - 1)  # pixels from sample to sample

    def place(self, x: float, y: float) -> QPointF:
        return QPointF(self.x.pixel(x), self.y.pixel(y))

    def heights(self, values: Numbers) -> Heights:
        """Single precision drops rounding noise, so a curve that has not moved is equal."""
        return tuple(np.full(SAMPLES, self.y.pixels(values), np.float32).tolist())

    def row(self, index: int, count: int) -> float:
        """The middle of one of `count` equal rows, from the top."""
        return self.area.top + (index + 0.5) / count * (self.area.bottom - self.area.top)
