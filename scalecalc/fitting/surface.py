"""The law in the coordinates that it is fitted in.

Sizes and token counts are centred logs and losses are relative to the median, so a fit does not
depend on units. A *point* is a row of six numbers (E, a, b, ln α, ln β, ln γ) and stands for

    L = E + (exp(a/γ − α·size) + exp(b/γ − β·data))^γ

Scaling a and b by γ keeps the valley along γ nearly straight. Functions take a batch of points.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scalecalc.models.arithmetic import Array
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.law import CONSTANTS, FLOPS_PER_PARAM, Law, best_size_rule, combined, term

FLOOR, SIZE_SCALE, DATA_SCALE, ALPHA, BETA, GAMMA = range(len(CONSTANTS))
LOWEST = np.array([0, -12, -12, *np.log([0.01, 0.01, 0.1])])
HIGHEST = np.array([1, 8, 8, *np.log([3, 3, 3])])


@dataclass(frozen=True)
class Surface:
    """Measured runs, in an order of their own so that the table's order cannot matter."""

    size: Array
    data: Array
    log_loss: Array
    origin: tuple[float, float, float]  # ln N, ln D and ln L where the three arrays are zero

    @classmethod
    def of(cls, params: Array, tokens: Array, loss: Array) -> Self:
        order = np.lexsort((loss, tokens, params))
        size, data, log_loss = np.log([params[order], tokens[order], loss[order]])
        origin = float(size.mean()), float(data.mean()), float(np.median(log_loss))
        return cls(size - origin[0], data - origin[1], log_loss - origin[2], origin)

    def __len__(self) -> int:
        return len(self.size)

    @property
    def params(self) -> Array:
        return np.exp(self.size + self.origin[0])

    @property
    def tokens(self) -> Array:
        return np.exp(self.data + self.origin[1])

    @property
    def flops(self) -> Array:
        return nominal_flops(self.params, self.tokens)

    def sample_rows(self, most: int) -> NDArray[np.int64]:
        """At most this many of the runs, drawn at random but always the same."""
        return np.random.default_rng(0).permutation(len(self))[:most]

    def sampled(self, most: int) -> Self:
        if len(self) <= most:
            return self
        rows = self.sample_rows(most)
        return replace(
            self, size=self.size[rows], data=self.data[rows], log_loss=self.log_loss[rows]
        )

    def residuals(self, points: Array) -> Array:
        """Log predicted minus log measured loss, by point and run."""
        return log_predictions(points, self.size, self.data) - self.log_loss

    def linearized(self, points: Array, free: int) -> tuple[Array, Array]:
        """The residuals, and their slopes in the first `free` coordinates: (point, slope, run)."""
        floor, a, b, alpha, beta, gamma = _columns(points)
        size_term, data_term = _terms(points, self.size, self.data)
        terms = size_term + data_term
        if free > GAMMA:
            log_terms = np.log(terms)
            reducible = np.exp(gamma * log_terms)
        else:
            reducible = terms
        loss = floor + reducible

        slopes = np.empty((free, *loss.shape))
        share = reducible * np.reciprocal(loss, out=slopes[FLOOR])
        by_size = np.multiply(share, size_term / terms, out=slopes[SIZE_SCALE])
        by_data = np.subtract(share, by_size, out=slopes[DATA_SCALE])
        np.multiply(by_size * self.size, -alpha * gamma, out=slopes[ALPHA])
        np.multiply(by_data * self.data, -beta * gamma, out=slopes[BETA])
        if free > GAMMA:
            slopes[GAMMA] = share * log_terms * gamma - by_size * a - by_data * b
        return np.log(loss) - self.log_loss, slopes.transpose(1, 0, 2)

    def constants(self, points: Array) -> Array:
        """E, A, B, α, β and γ in the table's own units, a row for each point."""
        floor, a, b, alpha, beta, gamma = _columns(points)
        size, data, log_loss = self.origin
        scale_a = np.exp((a + log_loss) / gamma + alpha * size)
        scale_b = np.exp((b + log_loss) / gamma + beta * data)
        return np.hstack([floor * np.exp(log_loss), scale_a, scale_b, alpha, beta, gamma])

    def law(self, point: Array) -> Law:
        return Law(*self.constants(point[None])[0].tolist())

    def log_optimal_params(self, points: Array, flops: Array) -> Array:
        """`Law.optimum` for many points at once, by point and budget."""
        _, scale_a, scale_b, alpha, beta, _ = self.constants(points).T[..., None]
        balance = np.log(alpha * scale_a) - np.log(beta * scale_b)
        log_scale, exponent = best_size_rule(balance, alpha, beta)
        log_params: Array = log_scale + exponent * np.log(flops / FLOPS_PER_PARAM)
        return log_params


def log_predictions(points: Array, size: Array, data: Array) -> Array:
    floor, *_, gamma = _columns(points)
    log_loss: Array = np.log(floor + combined(*_terms(points, size, data), gamma))
    return log_loss


def _terms(points: Array, size: Array, data: Array) -> tuple[Array, Array]:
    _, a, b, alpha, beta, gamma = _columns(points)
    return term(np.exp(a / gamma), alpha, np.exp(size)), term(np.exp(b / gamma), beta, np.exp(data))


def _columns(points: Array) -> tuple[Array, ...]:
    columns = points.T[..., None]
    return (*columns[:ALPHA], *np.exp(columns[ALPHA:]))
