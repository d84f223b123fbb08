import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surface_dresser.core.maths import one_triangle

# Whole numbers often give collapsed triangles, and points on edges.
POINTS = st.tuples(*[st.integers(-3, 3).map(float)] * 3)


@given(st.tuples(POINTS, POINTS, POINTS), POINTS)
def test_no_point_of_the_triangle_is_closer_than_the_closest(corners, point):
    weights = one_triangle.closest_weights(corners, point)
    assert min(weights) >= 0
    assert sum(weights) == pytest.approx(1)
    net = np.array([(a, b, 40 - a - b) for a in range(41) for b in range(41 - a)]) / 40
    closest = np.linalg.norm(np.subtract(one_triangle.interpolate(corners, weights), point))
    assert closest <= np.linalg.norm(net @ corners - point, axis=1).min() + 1e-9


def test_a_ray_flies_to_the_plane():
    corners = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    assert one_triangle.normal(corners) == pytest.approx([3**-0.5] * 3)
    assert one_triangle.ray_distance(corners, (0.25, 0.25, 3), (0, 0, -1)) == pytest.approx(2.5)
