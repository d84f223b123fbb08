"""What `triangles` does for batches, in plain floats for a single point.

A mouse move asks about one or two points, and numpy takes ten times as long over so few.
"""

import math
from collections.abc import Sequence

Vector = Sequence[float]
Corners = Sequence[Vector]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def along(start: Vector, way: Vector, times: float) -> Vector:
    return start[0] + way[0] * times, start[1] + way[1] * times, start[2] + way[2] * times


def normal(corners: Corners) -> Vector:
    """Zero for a collapsed triangle."""
    a, b, c = corners
    x, y, z = cross(minus(b, a), minus(c, a))
    size = math.sqrt(x * x + y * y + z * z) or math.inf
    return x / size, y / size, z / size


def interpolate(corners: Corners, weights: Vector) -> Vector:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
    a, b, c = weights
    return ax * a + bx * b + cx * c, ay * a + by * b + cy * c, az * a + bz * b + cz * c


def barycentrics(corners: Corners, point: Vector) -> Vector:
    """Of the point's projection on the triangle's plane; negative outside it."""
    a, b, c = corners
    u, v, w = minus(b, a), minus(c, a), minus(point, a)
    upward = cross(u, v)
    size = dot(upward, upward)
    if not size:
        return -1.0, 0.0, 0.0
    second, third = dot(cross(w, v), upward) / size, dot(cross(u, w), upward) / size
    return 1 - second - third, second, third


def closest_weights(corners: Corners, point: Vector) -> Vector:
    weights = barycentrics(corners, point)
    if min(weights) >= 0:
        return weights
    least = math.inf
    for edge, start in enumerate(corners):
        way = minus(corners[edge - 2], start)
        share = min(max(dot(minus(point, start), way) / (dot(way, way) or math.inf), 0.0), 1.0)
        miss = math.dist(along(start, way, share), point)
        if miss < least:
            least, weights = miss, [0.0] * 3
            weights[edge], weights[edge - 2] = 1 - share, share
    return weights


def ray_distance(corners: Corners, origin: Vector, direction: Vector) -> float:
    """To the triangle's plane, or to its first corner if the ray runs along that plane."""
    upward, offset = normal(corners), minus(corners[0], origin)
    slant = dot(upward, direction)
    return max(dot(offset, direction) if abs(slant) < 1e-9 else dot(offset, upward) / slant, 0.0)
