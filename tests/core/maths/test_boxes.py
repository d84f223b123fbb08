import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surface_dresser.core.maths.boxes import maybe_inside

extents = st.tuples(*[st.sampled_from([0, 1e-3, 1, 5000])] * 3)


def inside_by_brute_force(points, low, high):
    return np.flatnonzero(((points[:, None] >= low) & (points[:, None] <= high)).all(2).any(1))


@given(st.integers(0, 10_000), extents, st.integers(1, 30), st.sampled_from([0, -1e4]))
def test_no_point_in_a_box_is_left_out(seed, extent, count, offset):
    random = np.random.default_rng(seed)
    low = (offset + random.random((count, 3)) * extent).astype("f")
    high = (low + random.random((count, 3)) * extent / 4).astype("f")
    points = np.concatenate([low, high, offset + random.random((500, 3)) * extent], dtype="f")
    found = maybe_inside(points, low.astype(float), high.astype(float))
    assert set(inside_by_brute_force(points, low, high)) <= set(found)


def test_a_diagonal_of_boxes_takes_in_few_of_the_points_beside_it():
    points = (np.random.default_rng(0).random((20_000, 3)) * (100, 100, 0)).astype("f")
    low = np.arange(0, 100, 2.0)[:, None] * (1, 1, 0)
    inside = inside_by_brute_force(points, low, low + 2)
    assert len(inside) <= len(maybe_inside(points, low, low + 2)) < 2 * len(inside)
