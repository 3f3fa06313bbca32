"""From counts to a p-value, with the data for a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

import numpy as np
from scipy.special import chdtrc, ndtr

from .odds import Floats, Integers

# The usual 5 is meant for a p of 0.05. These tests are judged far out in the tail, which needs more.
_LEAST_EXPECTED = 25
_GRID_SIDE = 64


class NotApplicable(Exception):
    """The test has no meaning for this deck."""


class TooFew(Exception):
    """The test's p-value cannot be trusted on so few shuffles."""


@dataclass(frozen=True)
class Histogram:
    axis: str
    labels: list[str]
    observed: list[int]
    expected: list[float]


@dataclass(frozen=True)
class Grid:
    rows: str
    columns: str
    size: int
    deviations: Floats


@dataclass(frozen=True)
class Finding:
    p: float
    statistic: float
    distribution: str
    degrees_of_freedom: int | None = None
    histogram: Histogram | None = None
    grid: Grid | None = None


def chi_square(
    statistic: float, freedom: int, *, histogram: Histogram | None = None, grid: Grid | None = None
) -> Finding:
    return Finding(
        float(chdtrc(freedom, statistic)), float(statistic), "chi-square", freedom, histogram, grid
    )


def normal(total: float, terms: float) -> Finding:
    """Two-sided, for a total of independent terms that each have mean 0 and variance 1."""
    z = float(total) / sqrt(terms)
    return Finding(float(2 * ndtr(-abs(z))), z, "normal")


def pearson(histogram: Histogram) -> Finding:
    """For independent outcomes, one a deal."""
    observed, expected = np.array(histogram.observed), np.array(histogram.expected)
    return chi_square(((observed - expected) ** 2 / expected).sum(), len(observed) - 1, histogram=histogram)


def pooled(axis: str, observed: Integers, chances: Floats, names: Sequence[str] = ()) -> Histogram:
    """Outcomes 0, 1, …, or those named, with rare ones joined to their neighbours."""
    expected = chances * observed.sum()
    edges, gathered = [0], 0.0
    for edge, count in enumerate(expected.tolist(), 1):
        gathered += count
        if gathered >= _LEAST_EXPECTED:
            edges.append(edge)
            gathered = 0.0
    if len(edges) < 3:
        raise TooFew("needs more shuffles: nearly all would have the same outcome")
    edges[-1] = len(expected)
    return Histogram(
        axis,
        [" + ".join(names[low:high]) or _span(low, high, edges[-1]) for low, high in pairwise(edges)],
        np.add.reduceat(observed, edges[:-1]).tolist(),
        np.add.reduceat(expected, edges[:-1]).tolist(),
    )


def _span(low: int, high: int, end: int) -> str:
    if high == low + 1:
        return str(low)
    return f"≤ {high - 1}" if low == 0 else f"≥ {low}" if high == end else f"{low}–{high - 1}"


def grid(rows: str, columns: str, observed: Integers, expected: Floats) -> Grid:
    """Each cell's distance from its expected count. A large deck's cells are joined into blocks."""
    size = len(observed)
    edges = np.linspace(0, size, min(size, _GRID_SIDE), endpoint=False).astype(int)
    seen, due = (np.add.reduceat(np.add.reduceat(cells, edges), edges, 1) for cells in (observed, expected))
    return Grid(rows, columns, size, (seen - due) / np.sqrt(np.where(due > 0, due, np.nan)))
