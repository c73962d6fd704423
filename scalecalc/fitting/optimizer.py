"""Minimizes the Huber loss of log residuals, for a whole batch of starts or resamples at once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from scalecalc.fitting.surface import GAMMA, HIGHEST, LOWEST, Surface
from scalecalc.models.arithmetic import Array
from scalecalc.models.law import CONSTANTS

Progress: TypeAlias = Callable[[float], None]

HUBER_DELTA = 1e-3  # Hoffmann et al. 2022

_GRID = np.geomspace(0.05, 1.5, 14)
_MOST_STEPS = 200
_LONGEST_STEP = 0.7
_FIRST_DAMPING = 0.3
_GOOD_STEP = 0.7  # the share of its promise that a step must deliver, for the damping to ease
_EASING, _STIFFENING = 0.3, 5  # of the damping, after a good step and after a failed one
_BATCH_CELLS = 16_000  # points × runs that stay in the processor's cache


@dataclass(frozen=True)
class Objective:
    """Weighted Huber loss, plus half the squares of `pull @ (point − anchor)`.

    `weights` and `anchor` are shared by a batch of points, or have a row for each.
    """

    surface: Surface
    weights: Array
    free: int = GAMMA  # how many of a point's coordinates move
    pull: Array = field(default_factory=lambda: np.zeros((0, len(CONSTANTS))))
    anchor: Array = field(default_factory=lambda: np.zeros(len(CONSTANTS)))


def ignore_progress(_share: float) -> None:
    """For a caller with nobody to tell."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Reports a part of a job as that stretch of the whole."""
    return lambda share: progress(start + share * (end - start))


def huber(residuals: Array) -> Array:
    clipped = residuals.clip(-HUBER_DELTA, HUBER_DELTA)
    losses: Array = clipped * (residuals - clipped / 2)
    return losses


def grid_starts(surface: Surface) -> Array:
    """A point for each α and β of a grid, best first. Given those, the rest is linear."""
    alpha, beta = (axis.reshape(-1, 1) for axis in np.meshgrid(_GRID, _GRID))
    size_terms, data_terms = np.exp(-alpha * surface.size), np.exp(-beta * surface.data)
    design = np.stack([np.ones_like(size_terms), size_terms, data_terms], axis=1)
    design *= np.exp(-surface.log_loss)
    gram = design @ design.mT + 1e-9 * np.eye(3)
    target = design.sum(axis=2, keepdims=True)
    linear = np.linalg.solve(gram, target)
    no_floor = linear[:, 0, 0] < 0
    linear[no_floor, 1:] = np.linalg.solve(gram[no_floor, 1:, 1:], target[no_floor, 1:])
    linear = linear.clip(1e-4)
    scores = huber(np.log((linear.mT @ design)[:, 0])).sum(axis=1)
    logs = np.log(np.hstack([linear[:, 1:, 0], alpha, beta, np.ones_like(alpha)]))
    return np.hstack([linear[:, 0], logs])[np.argsort(scores)].clip(LOWEST, HIGHEST)


def minimize(
    objective: Objective, starts: Array, progress: Progress, tolerance: float = 1e-9
) -> tuple[Array, Array]:
    """The local minimum from each start, and its value.

    Damped Gauss-Newton. A run in the Huber loss's straight part has no curvature, so Newton's
    method overshoots, and reweighted least squares lends it so much that it crawls. The damping
    sets how much is lent: steps begin as the one method and end as the other.
    """
    points = starts.copy()
    weights = np.broadcast_to(objective.weights, (len(points), len(objective.surface)))
    anchors = np.broadcast_to(objective.anchor, points.shape)
    damping = np.full(len(points), _FIRST_DAMPING)
    values, gradients, curvatures = _expand(objective, points, weights, anchors)
    moving = np.arange(len(points))
    for step in range(_MOST_STEPS):
        progress(max(step / _MOST_STEPS, 1 - len(moving) / len(points)))
        trials, promised = _step(
            points[moving], gradients[moving], curvatures[moving], damping[moving]
        )
        # Damping shrinks the gain that a step promises; that is not convergence.
        unfinished = promised * np.maximum(damping[moving], 1) > tolerance * values[moving] + 1e-22
        moving, trials, promised = moving[unfinished], trials[unfinished], promised[unfinished]
        if not len(moving):
            break
        value, gradient, curvature = _expand(objective, trials, weights[moving], anchors[moving])
        delivered = (values[moving] - value) / promised
        better = delivered > 0
        damping[moving] *= np.where(
            delivered > _GOOD_STEP, _EASING, np.where(better, 1, _STIFFENING)
        )
        moved = moving[better]
        points[moved], values[moved] = trials[better], value[better]
        gradients[moved], curvatures[moved] = gradient[better], curvature[better]
    return points, values


def _expand(
    objective: Objective, points: Array, weights: Array, anchors: Array
) -> tuple[Array, Array, Array]:
    """The value, the gradient, and two curvatures: the true one and the one that can be lent."""
    free = objective.free
    values, gradients = np.empty(len(points)), np.empty((len(points), free))
    curvatures = np.empty((len(points), 2, free, free))
    batch = max(1, _BATCH_CELLS // len(objective.surface))
    for first in range(0, len(points), batch):
        rows = slice(first, first + batch)
        residuals, slopes = objective.surface.linearized(points[rows], free)
        clipped = residuals.clip(-HUBER_DELTA, HUBER_DELTA)
        force = weights[rows] * clipped
        values[rows] = np.vecdot(force, residuals - clipped / 2)
        gradients[rows] = (slopes @ force[..., None])[..., 0]
        lent = weights[rows] * HUBER_DELTA / np.maximum(np.abs(residuals), HUBER_DELTA)
        curvatures[rows, 0] = (slopes * (lent * (clipped == residuals))[:, None]) @ slopes.mT
        curvatures[rows, 1] = (slopes * lent[:, None]) @ slopes.mT

    stretch = (points - anchors) @ objective.pull.T
    pull = objective.pull[:, :free]
    curvatures[:, 0] += pull.T @ pull
    return values + np.vecdot(stretch, stretch) / 2, gradients + stretch @ pull, curvatures


def _step(
    points: Array, gradients: Array, curvatures: Array, damping: Array
) -> tuple[Array, Array]:
    """The next points to try, inside the bounds, and the fall in value that each promises."""
    free = gradients.shape[1]
    here, lowest, highest = points[:, :free], LOWEST[:free], HIGHEST[:free]
    true, lent = curvatures[:, 0], curvatures[:, 1]
    damping = damping[:, None, None]
    ridge = lent[:, :1, :1] * (1e-5 * damping + 1e-13) * np.eye(free)
    system = true + damping * lent + ridge

    held = np.where(gradients > 0, here <= lowest, here >= highest)
    for _ in range(2):
        pinned = system + 1e30 * held[..., None] * np.eye(free)
        steps = np.linalg.solve(pinned, -gradients[..., None])[..., 0] * ~held
        blocked = np.where(steps < 0, here <= lowest, here >= highest) & ~held
        if not blocked.any():
            break
        held |= blocked
    steps *= ~held
    room = np.where(steps < 0, here - lowest, highest - here).clip(1e-12, _LONGEST_STEP)
    steps /= np.maximum((np.abs(steps) / room).max(axis=1, keepdims=True), 1)

    trials = points.copy()
    trials[:, :free] = (here + steps * (1 + 1e-12)).clip(lowest, highest)
    return trials, -np.vecdot(gradients, steps) / 2
