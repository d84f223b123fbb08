"""Which faces of an edited mesh still have UVs that lead to their own paint.

Blender carries UVs through most edits. Those faces keep their texels, and so do not blur.
"""

import numpy as np

from ..data import matching
from ..data.shapes import Shape
from ..maths import hashing, triangles
from ..maths.arrays import Array, distinct, lengths
from .donors import Donor

_PROBES = np.array([[4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6
_COARSE = 50_000  # triangles; in a finer mesh each is probed at its centre alone
_SAME_LAYOUT = 0.05  # of the map's side
_SOUND = 0.995
_NEAR, _ON = 0.01, 1e-4  # of the surface's size


def trusted(donor: Donor, shape: Shape, uvs: Array, side: int) -> Array:
    """(n,) flags for triangles with those (3, n, 2) UVs, in a map of that side."""
    old, count = donor.geometry.shapes[0], len(shape)
    result = np.isin(_keys(shape, uvs), _keys(old, donor.uv_corners))
    some = np.arange(0, count, count // 500 + 1)
    errors, _ = _errors(donor, shape, uvs, some, reach=donor.geometry.size)
    is_alike = result.sum() > len(old) / 4 or np.median(errors) <= _SAME_LAYOUT
    if donor.is_same_mesh:
        least, most = np.percentile(_stretch(old, donor.uv_corners), (0.5, 99.5))
        stretch = _stretch(shape, uvs)
        is_sound = (stretch >= least / 3) & (stretch <= 3 * most)
        # Applying a modifier leaves the paint where these UVs showed it. A remesh garbles them.
        was_applied = donor.had_more_modifiers and is_sound.mean() > _SOUND
        if was_applied and (is_alike or _shares_corners(donor.uv_corners, uvs)):
            return np.ones(count, dtype=bool)
    else:
        is_sound = np.zeros(count, dtype=bool)
    if not is_alike:
        return result
    rest, size = np.flatnonzero(~result), donor.geometry.size
    errors, distances = _errors(donor, shape, uvs, rest, reach=None)
    has_moved = (distances > _NEAR * size) & (not matching.is_terrain(donor.geometry))
    is_joined = (errors > _SAME_LAYOUT) & (distances > _ON * size)
    is_elsewhere = ~np.isfinite(errors) | has_moved | is_joined
    is_mostly_sound = is_sound.mean() > _SOUND or result.sum() > len(old) / 4
    result[rest] = (errors * side <= 0.5) | is_elsewhere & is_sound[rest] & is_mostly_sound
    return result


def _shares_corners(old: Array, new: Array) -> bool:
    """A fresh unwrap would have next to none of the old UVs."""
    old, new = (distinct(np.rint(uvs * 1e5).astype(np.int64) @ (1, 1 << 31)) for uvs in (old, new))
    return len(np.intersect1d(old, new)) > 0.1 * min(len(old), len(new))


def _errors(
    donor: Donor, shape: Shape, uvs: Array, which: Array, reach: float | None
) -> tuple[Array, Array]:
    """How far each triangle's UVs lie from those at its place on the donor, and that place."""
    corners, own = shape.corners_of(which), uvs[:, which]
    errors, distances, normals = *np.zeros((2, len(which))), triangles.normals(corners)
    for weights in _PROBES if len(shape) < _COARSE else [np.full(3, 1 / 3)]:
        places, found = donor.find(np.tensordot(weights, corners, 1), normals, reach)
        gaps = lengths(donor.uvs_at(places) - np.tensordot(weights, own, 1))
        errors = np.maximum(errors, np.where(found, gaps, np.inf))
        distances = np.maximum(distances, places.distances)
    return errors, distances


def _keys(shape: Shape, uvs: Array) -> Array:
    """The same for triangles whose corners have the same places and UVs."""
    values = np.concatenate([shape.arrays.positions[shape.vertex_indices], uvs], axis=2)
    keys = np.zeros(values.shape[:2], dtype=np.uint64)
    for column in np.moveaxis(values.astype(np.float32).view(np.uint32), 2, 0):
        keys = hashing.mixed(keys, column)
    return keys.sum(axis=0)


def _stretch(shape: Shape, uvs: Array) -> Array:
    """(n,) outline in the map over outline in the world. A face across a seam has far more."""
    flat, solid = (
        lengths(each - np.roll(each, 1, axis=0)).sum(axis=0)
        for each in (uvs, shape.corners(shape.origin))
    )
    return flat / np.maximum(solid, 1e-20)
