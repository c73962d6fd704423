"""Plots as data, in real units.

A curve is a function of x, so that whoever draws it can sample just the range in view.
"""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np
from msgspec import Struct

from scalecalc.models.arithmetic import Array, Numbers
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario

Series: TypeAlias = Literal[
    "series1", "series2", "series3", "series4", "series5", "series6", "series7", "series8"
]
Role: TypeAlias = Literal["run", "optimal", "alert", "pinned", "muted", "faint", "plain"] | Series
SERIES: tuple[Series, ...] = get_args(Series)  # a colour for each pin, or each recipe


class Axis(Struct, frozen=True):
    label: str
    format: Callable[[float], str]
    low: float
    high: float
    log: bool = True
    readout: Callable[[float], str] | None = None  # under the pointer, if finer than `format`

    def sample(self, points: int) -> Array:
        return (np.geomspace if self.log else np.linspace)(self.low, self.high, points)


class Curve(Struct, frozen=True):
    y: Callable[[Array], Array]
    label: str = ""
    role: Role = "muted"
    dashed: bool = False
    contour: bool = False  # one of many, so its label sits on it


class Band(Struct, frozen=True):
    bounds: Callable[[Array], tuple[Numbers, Numbers]]
    role: Role


class Point(Struct, frozen=True):
    x: float
    y: float
    label: str
    role: Role = "muted"
    named: bool = True  # or else its label is only for the read-out


class Scatter(Struct, frozen=True, eq=False):
    x: Array
    y: Array
    role: Role = "muted"
    label: str = ""
    names: Sequence[str] = ()  # of each point, for the read-out


class Guide(Struct, frozen=True):
    """A dashed line across the plot."""

    axis: Literal["x", "y"]
    at: float
    label: str
    role: Role = "muted"


class Shade(Struct, frozen=True):
    """Everything between two values of x, or with `outside` everything else."""

    low: float
    high: float
    label: str = ""
    role: Role = "muted"
    outside: bool = False


class Bar(Struct, frozen=True):
    label: str
    value: float
    text: str  # the value, as it is written at the bar's end
    role: Role = "muted"
    likely: tuple[float, float] | None = None  # drawn as a whisker


class Bars(Struct, frozen=True):
    """Horizontal bars from the left edge, top to bottom. Their labels replace the y axis."""

    bars: tuple[Bar, ...]


Mark: TypeAlias = Curve | Band | Point | Scatter | Guide | Shade | Bars


class Plot(Struct, frozen=True):
    key: str  # the same for as long as the axes mean the same
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    backdrop: tuple[Mark, ...] = ()  # what seldom changes, and so need not be drawn every frame
    drag: Callable[[Scenario, float, float], Change] | None = None  # moves the run to x, y
    in_loss: bool = False  # only laws fitted on the same data may share it
    below: bool = False  # stacked under the previous plot, on the same x axis

    @property
    def run(self) -> Point | None:
        return next((m for m in self.marks if isinstance(m, Point) and m.role == "run"), None)


def around(label: str, format: Callable[[float], str], *values: float, margin: float) -> Axis:
    """A log axis that shows all of `values`, with a factor of `margin` to spare on both sides."""
    shown = [value for value in values if 0 < value < np.inf]
    return Axis(label, format, min(shown) / margin, max(shown) * margin)
