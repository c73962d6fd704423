"""Finds room for each label: by its own mark, and never on a dot or on another label."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from math import hypot, inf
from typing import NamedTuple

from msgspec import Struct

from scalecalc.ui.charts.frame import Box, Frame, Heights
from scalecalc.ui.charts.shapes import Block, ChartShape, Lettering, Segment
from scalecalc.ui.charts.spots import AroundDot, BesideUpright, Spot, Spots, TextSize

# What makes a spot worse, on the scale on which the shortest leader line costs 2.
EVICTING = 0.5  # a label of the backdrop must move
ON_A_LINE = 3.0
LEADER_ON_A_DOT = 1.5

CLEARLY_NEARER = 4  # pixels nearer to its own dot than to another, or a label needs a leader
CLEARLY_APART = 8  # pixels between a named dot and any other label that is not beside its own
SAME_PLACE = 2  # pixels between dots that look like one
LEADING = 2  # pixels of a label's box, above and below, that its letters leave empty
WORD_GAP = 8  # pixels between labels side by side, or they read as one
KNOB_RADIUS = 2.5
WIDEST_LOOK = 20  # pixels from a label, past which no dot matters


class MarkLabel(Struct, frozen=True):
    """A label that has no place yet."""

    text: str
    colour: str
    size: TextSize
    spots: Spots
    rank: int  # the lowest chooses first
    bold: bool = False

    @property
    def name(self) -> tuple[str, str]:
        """What stays the same as its mark moves."""
        return self.text, self.colour


class Placed(Struct, frozen=True):
    label: MarkLabel
    box: Box
    leader: Segment | None
    shapes: tuple[ChartShape, ...]  # but for the leader
    choice: int  # which of its spots
    cost: float


class Disc(NamedTuple):
    """The room that a dot takes."""

    x: float
    y: float
    radius: float
    named: bool


class Obstacles(NamedTuple):
    lines: list[Heights]
    uprights: list[float]
    discs: list[Disc]  # from left to right


class Room:
    """The plotting area, less what is drawn in it. Each label that is placed takes its share."""

    def __init__(self, frame: Frame, *layers: Obstacles) -> None:
        self._area, self._step = frame.area, frame.step
        self._lines = [line for layer in layers for line in layer.lines]
        self._uprights = [x for layer in layers for x in layer.uprights]
        self._discs = [layer.discs for layer in layers if layer.discs]
        self.placed: list[Placed] = []

    def place(
        self, label: MarkLabel, before: Placed | None = None, spare: Sequence[Placed] = ()
    ) -> None:
        """In a spot as good as `before`, and the same if it can; or the best; or nowhere.

        It would rather leave the labels in `spare` where they are.
        """
        spots, best, least = label.spots, None, inf
        same = [before.choice] if before and before.choice < len(spots) else []
        good_enough = before.cost if before else 0
        for choice in chain(same, range(len(spots))):
            spot = spots.at(choice, label.size)
            if spot.cost >= least:
                break
            if (cost := self._cost(label, spot, spare, least)) < least:
                best, least = (spot, choice), cost
                if cost <= good_enough:
                    break
        if best:
            self._put(label, *best, least)

    def disturbs(self, placed: Placed) -> bool:
        """Whether anything here is in the way of a label that was placed without it."""
        box, leader, spots = placed.box, placed.leader, placed.label.spots
        own = spots if isinstance(spots, AroundDot) else None
        return (
            self._crosses_a_line(box)
            or self._crosses_an_upright(box)
            or _clashes(box, leader, self.placed)
            or self._crowds_a_dot(box, own, leader is not None)
        )

    def _put(self, label: MarkLabel, spot: Spot, choice: int, cost: float) -> None:
        box = spot.box
        backed = self._crosses_an_upright(box) or (cost >= ON_A_LINE and self._crosses_a_line(box))
        shapes: tuple[ChartShape, ...] = (
            Lettering(box, label.colour, label.text, label.bold, backed),
        )
        if isinstance(label.spots, BesideUpright):  # several may stand close together
            knob = Box.around(label.spots.x + 0.5, (box.top + box.bottom) / 2, KNOB_RADIUS)
            shapes += (Block(knob, label.colour),)
        self.placed.append(Placed(label, box, _leader(label, spot), shapes, choice, cost))

    def _cost(self, label: MarkLabel, spot: Spot, spare: Sequence[Placed], to_beat: float) -> float:
        """How poor a spot is: infinitely so if it will not do, or cannot beat another."""
        box, cost, spots = spot.box, spot.cost, label.spots
        if not self._area.holds(box):
            return inf
        if self._crosses_a_line(box) or (
            not isinstance(spots, BesideUpright) and self._crosses_an_upright(box)
        ):
            cost += ON_A_LINE
        if cost >= to_beat:
            return inf
        own, leader = spots if isinstance(spots, AroundDot) else None, _leader(label, spot)
        if _clashes(box, leader, self.placed) or self._crowds_a_dot(box, own, leader is not None):
            return inf
        if _clashes(box, leader, spare):
            cost += EVICTING
        if leader and own and self._cuts_a_dot(leader, own):
            cost += LEADER_ON_A_DOT
        return cost

    def _discs_near(self, box: Box) -> list[Disc]:
        first, last = (box.left - WIDEST_LOOK,), (box.right + WIDEST_LOOK,)
        top, bottom = box.top - WIDEST_LOOK, box.bottom + WIDEST_LOOK
        return [
            disc
            for discs in self._discs
            for disc in discs[bisect_left(discs, first) : bisect_left(discs, last)]
            if top < disc.y < bottom
        ]

    def _crowds_a_dot(self, box: Box, own: AroundDot | None, is_led: bool) -> bool:
        """Whether it covers a dot, or could be taken for the label of another than its `own`."""
        for x, y, reach, named in self._discs_near(box):
            if named and (own is None or hypot(x - own.x, y - own.y) > SAME_PLACE):
                if own is None or is_led:
                    reach += CLEARLY_APART
                else:
                    reach = max(reach, box.distance_to(own.x, own.y)) + CLEARLY_NEARER
            if box.distance_to(x, y) < reach:
                return True
        return False

    def _cuts_a_dot(self, leader: Segment, own: AroundDot) -> bool:
        return any(
            hypot(x - own.x, y - own.y) > SAME_PLACE and leader.cuts(Box.around(x, y, radius - 1))
            for x, y, radius, _ in self._discs_near(leader.bounds)
        )

    def _crosses_a_line(self, box: Box) -> bool:
        first = int((box.left - self._area.left) / self._step)
        last = int((box.right - self._area.left) / self._step) + 2
        top, bottom = box.top + LEADING, box.bottom - LEADING
        for line in self._lines:
            part = line[first:last]
            if max(part) > top if part[0] < bottom else min(part) < bottom:
                return True
        return False

    def _crosses_an_upright(self, box: Box) -> bool:
        return bool(self._uprights) and any(box.left < x < box.right for x in self._uprights)


def _leader(label: MarkLabel, spot: Spot) -> Segment | None:
    return Segment.between(*spot.leader, label.colour) if spot.leader else None


def _clashes(box: Box, leader: Segment | None, others: Sequence[Placed]) -> bool:
    spaced = Box(box.left - WORD_GAP, box.top, box.right + WORD_GAP, box.bottom)
    for other in others:
        if (
            spaced.meets(other.box)
            or (leader and leader.cuts(other.box))
            or (other.leader and other.leader.cuts(box))
            or (leader and other.leader and leader.crosses(other.leader))
        ):
            return True
    return False
