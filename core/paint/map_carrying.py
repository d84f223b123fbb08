"""Filling maps by position: each texel takes what a donor has at the matching place."""

from collections.abc import Iterator

import bpy  # noqa: F401  (mathutils needs it)
import numpy as np
from mathutils.kdtree import KDTree

from ..data import progress
from ..data.geometry import Geometry
from ..maths import texels, triangles
from ..maths.arrays import Array, distinct, groups, lengths, unit
from ..maths.levels import Levels
from ..maths.patch import Patch
from ..maths.tile_index import TileIndex
from ..maths.tiles import TILE, TILE_TEXELS
from . import atlas
from .donors import Donor

_BLOCK = 8  # texels a side, skipped together
_MOSTLY = 0.7  # with paint in this share of the tiles, skipping costs more than it saves


def background_of(levels: Levels) -> Array:
    """(4,) the commonest levels: an overlay's fill, or the first blend layer."""
    some = levels.values[:, :, :: TILE * 8 + 9].reshape(4, -1).T
    found, counts = np.unique(np.ascontiguousarray(some).view(np.uint64), return_counts=True)
    return found[counts.argmax()][None].view(np.uint16)


def _batches(index: TileIndex, tiles: Array) -> Iterator[list[Patch]]:
    firsts = range(0, len(tiles), texels.TILES_AT_ONCE)
    for first in progress.track(firsts, len(firsts)):
        some = tiles[first : first + texels.TILES_AT_ONCE]
        if patches := list(filter(None, texels.rasterise(index, some))):
            yield patches


def _cells(patch: Patch) -> Array:
    return patch.by_sample(np.arange(TILE_TEXELS)[patch.cells])


class _Marks:
    """Where on a donor some maps of one size differ from their background."""

    def __init__(self, donor: Donor, sources: list[Levels], backgrounds: list[Array]) -> None:
        self._donor, geometry = donor, donor.geometry
        is_marked = np.zeros(sources[0].values.shape[1:], dtype=bool)
        for source, background in zip(sources, backgrounds, strict=True):
            for plane, level in zip(source.values, background, strict=True):
                is_marked |= plane != level
        index, _ = atlas.index_of(sources[0].grid, donor.uv_corners, geometry.corners(), "")
        used = index.used_tiles()
        tiles = used[is_marked[used].any(axis=1)]
        self._are_everywhere = is_marked[used].mean() > _MOSTLY or not donor.has_uvs.all()
        covered = float(np.abs(triangles.signed_areas(index.flat)).sum(dtype=np.float64))
        self._cell = _BLOCK * (geometry.area / max(covered, 1)) ** 0.5
        points = [np.empty((0, 3))]
        for patches in () if self._are_everywhere else _batches(index, tiles):
            found = np.concatenate(
                [p.positions[:, is_marked[p.key, _cells(p)]] for p in patches], 1
            )
            points.append(found.T[np.unique(self._cells_of(found), return_index=True)[1]])
        marks = np.concatenate(points)
        self._marked_cells, self._tree = set(self._cells_of(marks.T).tolist()), KDTree(len(marks))
        for point in marks.tolist():
            self._tree.insert(point, 0)
        self._tree.balance()

    def _cells_of(self, points: Array) -> Array:
        x, y, z = (points / self._cell).round().astype(np.int64)
        return (x << 42) + (y << 21) + z

    def may_reach(self, centres: Array, radii: Array, normals: Array) -> Array:
        """Flags for the spheres in which some place could match a marked one."""
        if self._are_everywhere:
            return np.ones(len(radii), dtype=bool)
        find, local = self._tree.find, centres - self._donor.geometry.origin
        cells = self._cells_of(local.T).tolist()
        is_clear = np.flatnonzero([cell not in self._marked_cells for cell in cells])
        gaps = np.zeros(len(radii))
        gaps[is_clear] = [find(point)[2] for point in local[is_clear].tolist()]
        gaps -= 1.5 * (radii + self._cell)
        rows = np.flatnonzero(gaps > 0)
        gaps[rows] -= self._donor.find(centres[rows], normals[rows]).places.distances
        return gaps <= 0  # not NaN, which is what no marks at all give


class MapCarrier:
    """For maps of one size, since they share their texels' places."""

    def __init__(self, donors: list[Donor], sources: list[Levels], results: list[Levels]) -> None:
        self._donors, self._sources, self._results = donors, sources, results
        self.backgrounds = [background_of(source) for source in sources]
        self._channels = [[k for k in range(4) if s.values[k].any()] for s in sources]
        self._marks: list[_Marks] = []

    def carry(self, geometry: Geometry, uvs: Array, owners: Array, uv_map: str) -> None:
        """`owners` has each triangle's donor, or -1 to leave its texels as they are."""
        for number, donor in enumerate(self._donors):
            with progress.stage(*(0.1 * np.array([number, number + 1]) / len(self._donors))):
                self._marks.append(_Marks(donor, self._sources, self.backgrounds))
        index, repeats = atlas.index_of(self._results[0].grid, uvs, geometry.corners(), uv_map)
        owners, tiles = owners if repeats is None else owners[repeats], index.used_tiles()
        if owners.min() < 0:
            tile_of, elements = index.triangles_of(tiles)
            tiles = tiles[distinct(tile_of[owners[elements] >= 0])]
        else:
            for result, background in zip(self._results, self.backgrounds, strict=True):
                for channel in np.flatnonzero(background):
                    result.values[channel] = background[channel]
            tiles = self._marked_tiles(index, geometry.origin)
        with progress.stage(0.1, 1):
            for patches in _batches(index, tiles):
                self._fill(patches, owners, geometry.origin)

    def _marked_tiles(self, index: TileIndex, origin: Array) -> Array:
        keys, low, high = index.boxes
        if len(self._marks) > 1:
            return index.used_tiles()
        ups = np.tile((0.0, 0.0, 1.0), (len(keys), 1))
        centres, radii = origin + (low + high) / 2, lengths(high - low) / 2
        return distinct(keys[self._marks[0].may_reach(centres, radii, ups)])

    def _fill(self, patches: list[Patch], owners: Array, origin: Array) -> None:
        points = np.concatenate([patch.positions for patch in patches], axis=1)
        normals = np.concatenate([patch.normals[patch.slots] for patch in patches])
        donors = np.concatenate([owners[patch.elements][patch.slots] for patch in patches])
        addresses = np.concatenate([patch.key * TILE_TEXELS + _cells(patch) for patch in patches])
        for number, rows in groups(donors):
            if number < 0:
                continue
            for result, background, channels in self._each():
                for channel in channels:
                    result.values[channel].ravel()[addresses[rows]] = background[channel]
            near = rows[
                self._near_marks(number, points[:, rows], normals[rows], addresses[rows], origin)
            ]
            donor = self._donors[number]
            places, found = donor.find(points[:, near].T + origin, normals[near], in_rows=True)
            taps = self._sources[0].grid.bilinear(donor.uvs_at(places)[found])
            has_paint, written = donor.has_uvs[places.triangles[found]], addresses[near[found]]
            for source, (result, _, channels) in zip(self._sources, self._each(), strict=True):
                for channel in channels:
                    weights = source.interpolate(channel, *taps) * has_paint
                    result.values[channel].ravel()[written] = result.from_weights(weights)

    def _each(self) -> Iterator[tuple[Levels, Array, list[int]]]:
        return zip(self._results, self.backgrounds, self._channels, strict=True)

    def _near_marks(
        self, number: int, points: Array, normals: Array, addresses: Array, origin: Array
    ) -> Array:
        keys = addresses // (TILE * _BLOCK) * TILE + addresses % TILE // _BLOCK
        _, blocks, counts = np.unique(keys, return_inverse=True, return_counts=True)
        centres, facing = (
            np.array([np.bincount(blocks, axis) for axis in values]) / counts
            for values in (points, normals.T)
        )
        radii = np.zeros(len(counts))
        np.maximum.at(radii, blocks, np.square(points - centres[:, blocks]).sum(axis=0))
        marks = self._marks[number]
        return marks.may_reach(centres.T + origin, np.sqrt(radii), unit(facing.T))[blocks]
