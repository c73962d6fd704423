"""A curve's samples as straight pieces, as few as look the same."""

from math import inf
from typing import TypeAlias

from scalecalc.ui.charts.frame import Heights

TOLERANCE = 0.1  # pixels by which a piece may miss a sample

Corners: TypeAlias = tuple[list[float], list[float]]  # across, and down


def in_view(heights: Heights, first: int, last: int, top: float, bottom: float) -> tuple[int, int]:
    """The samples from `first` to `last`, less those at either end that lead to nothing in view.

    >>> in_view((9, 8, 4, 1, 1), 0, 4, top=2, bottom=6)
    (1, 3)
    """

    def misses(one: float, other: float) -> bool:
        return other < top if one < top else one > bottom and other > bottom

    while first < last and misses(heights[first], heights[first + 1]):
        first += 1
    while first < last and misses(heights[last], heights[last - 1]):
        last -= 1
    return first, last


def corners(left: float, right: float, heights: Heights) -> Corners:
    """A piece goes on for as long as one slope passes near all its samples.

    >>> corners(0, 40, (1, 2, 3, 3, 3))
    ([0.0, 20.0, 40.0], [1, 3, 3])
    """
    kept, start, least, most = [0], 0, -inf, inf
    for at in range(1, len(heights)):
        steps = at - start
        slope = (heights[at] - heights[start]) / steps
        if not least <= slope <= most:
            kept.append(start := at - 1)
            steps, slope, least, most = 1, heights[at] - heights[start], -inf, inf
        if (low := slope - TOLERANCE / steps) > least:
            least = low
        if (high := slope + TOLERANCE / steps) < most:
            most = high
    kept.append(len(heights) - 1)
    step = (right - left) / kept[-1]
    return [left + at * step for at in kept], [heights[at] for at in kept]


def parallel(line: Corners, aside: float) -> Corners:
    """The line moved square to itself: downwards, if it is level.

    >>> parallel(([0, 10], [5, 5]), 2)
    ([0.0, 10.0], [7.0, 7.0])
    """
    points = [*map(complex, *line)]  # so that a right angle is a product with i
    moved = [
        point + 1j * aside * (after - before) / abs(after - before)
        for before, point, after in zip(
            points[:1] + points[:-1], points, points[1:] + points[-1:], strict=True
        )
    ]
    return [point.real for point in moved], [point.imag for point in moved]
