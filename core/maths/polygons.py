"""Batches of convex polygons, clipped by Sutherland and Hodgman's method."""

from typing import NamedTuple

import numpy as np

from .arrays import Array, expand, run_starts


class Polygons(NamedTuple):
    rows: Array  # (corners, k): whatever is to be interpolated, polygon after polygon
    counts: Array  # (n,)
    sources: Array  # (n,) what each came from

    @staticmethod
    def of_triangles(corners: Array, sources: Array) -> "Polygons":
        rows = corners.swapaxes(0, 1).reshape(-1, corners.shape[2])
        return Polygons(rows, np.full(len(sources), 3), sources)

    @property
    def starts(self) -> Array:
        return self.counts.cumsum() - self.counts

    def pick(self, which: Array) -> "Polygons":
        polygon, place = expand(self.counts[which])
        return Polygons(
            self.rows[self.starts[which][polygon] + place], self.counts[which], self.sources[which]
        )

    def means(self) -> Array:
        return np.add.reduceat(self.rows, self.starts) / self.counts[:, None]

    def following(self) -> Array:
        """For each corner, the next one round its polygon."""
        result = np.arange(1, len(self.rows) + 1)
        result[self.counts.cumsum() - 1] -= self.counts
        return result

    def clipped(self, heights: Array) -> "Polygons":
        """The parts where a linear function, given at the corners, is above 0."""
        after = self.following()
        kept, crossing = heights >= 0, heights * heights[after] < 0
        corner, place = expand(kept.astype(np.intp) + crossing)
        rows = self.rows.take(corner, axis=0)
        new = np.flatnonzero(place >= kept[corner])
        here, there = corner[new], after[corner[new]]
        # Symmetric, so that both polygons on an edge get the very same point.
        a, b = heights[here, None], heights[there, None]
        rows[new] = (b * self.rows[here] - a * self.rows[there]) / (b - a)
        owner = np.repeat(np.arange(len(self.counts)), self.counts)
        counts = np.bincount(owner[corner], minlength=len(self.counts))
        is_left = (counts >= 3) & (np.bincount(owner, heights > 0, len(counts)) > 0)
        left = np.flatnonzero(is_left)
        return Polygons(
            rows.compress(is_left[owner[corner]], axis=0), counts[left], self.sources[left]
        )

    def fan(self) -> tuple[Array, Array]:
        """(3, m, k) corners of triangles, and their sources."""
        polygon, place = expand(self.counts - 2)
        first = self.starts[polygon]
        corners = np.stack([first, first + place + 1, first + place + 2])
        return self.rows.take(corners, axis=0), self.sources[polygon]


def join(batches: list[Polygons]) -> Polygons:
    return Polygons(*map(np.concatenate, zip(*batches, strict=True)))


def snapped(heights: Array, tolerance: float) -> Array:
    """A corner this close to the line counts as on it, so that no sliver is cut off."""
    return np.where(np.abs(heights) <= tolerance, 0, heights)


def weld(points: Array, tolerance: float) -> tuple[Array, Array]:
    """One of (n, 3) points for each distinct place, and each point's place."""
    step = max(tolerance, float(np.abs(points).max(initial=0)) / (1 << 19))
    # The odd shift keeps round coordinates off the borders between cells.
    x, y, z = np.floor(points / step + 0.3712).astype(np.int64).T
    keys = (x << 42) + (y << 21) + z
    order = keys.argsort()  # several times quicker than the stable sort of np.unique
    starts = run_starts(keys[order])
    places = np.empty(len(keys), dtype=np.intp)
    places[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(keys)))
    return np.minimum.reduceat(order, starts), places
