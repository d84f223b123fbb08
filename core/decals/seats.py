"""What a decal remembers of the surface that it was laid on."""

import json
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..data import fingerprints, meshes, records, shapes
from ..data.geometry import Geometry
from ..data.shapes import Shape
from ..maths.arrays import Array, distinct, dot, lengths
from . import skinning
from .projecting import Projection, Projector
from .skinning import Skin

_ROUNDING = 4e-6  # of a matrix's largest number


class Anchor(NamedTuple):
    """The parent's triangle under the middle of the picture."""

    topology: int
    vertices: list[int]  # which outlast another triangulation of the same faces
    corners: list[list[float]]  # in the decal's space
    bones: dict[str, float]  # its weights on a skinned parent
    unposed: list[list[float]] | None  # from the decal's space to the same without the pose


class Seat(NamedTuple):
    forms: list[int]  # of the parent, then of the other targets that it met
    placements: list[list[list[float]]]  # of those others, in the parent's space
    # The projection's signature: a digest of the triangles that it lies on, and how much of them
    # it covers, in pictures.
    sources: str
    cover: float
    anchor: Anchor | None


def read(obj: bpy.types.Object) -> Seat:
    try:
        *fields, anchor = json.loads(records.decal_of(obj).seat)
        return Seat._make([*fields, anchor and Anchor(*anchor)])
    except (ValueError, TypeError):
        return without_faces([], None)


def write(obj: bpy.types.Object, seat: Seat) -> None:
    records.decal_of(obj).seat = json.dumps(seat)


def _digest(*arrays: Array) -> int:
    """It fits an integer attribute, and is never 0."""
    return int(fingerprints.of_arrays(*arrays), 16) >> 1 or 1


def topology_of(shape: Shape) -> int:
    """Unlike the fingerprint of that name, it outlasts mirroring the object."""
    if "own topology" not in shape.lasting:
        arrays = shape.arrays
        count = np.array([len(arrays.positions)], np.int32)
        shape.lasting["own topology"] = _digest(
            arrays.corner_vertices, arrays.triangle_faces, count
        )
    return shape.lasting["own topology"]


def form_of(shape: Shape) -> int:
    """The same wherever the object stands, and in any pose."""
    is_skinned = bool(skinning.rigged_by(shape))
    if ("form", is_skinned) not in shape.lasting:
        rest = (
            meshes.read_attribute(meshes.mesh_of(shape.object), "position") if is_skinned else None
        )
        positions = shape.arrays.positions if rest is None else rest
        shape.lasting["form", is_skinned] = _digest(
            positions, np.array([topology_of(shape)], np.int32)
        )
    return shape.lasting["form", is_skinned]


def objects_under(obj: Any) -> list[bpy.types.Object]:
    found = obj.parent, *(entry.object for entry in records.decal_of(obj).targets)
    return [each for each in dict.fromkeys(found) if each and each.type == "MESH"]


def lies_on(obj: bpy.types.Object, objects: set[bpy.types.Object]) -> bool:
    return not objects.isdisjoint(objects_under(obj))


def shapes_under(obj: bpy.types.Object, depsgraph: Any = None) -> list[Shape]:
    depsgraph = depsgraph or bpy.context.evaluated_depsgraph_get()
    return [shapes.displayed(each, depsgraph) for each in objects_under(obj)]


def without_faces(under: list[Shape], anchor: Anchor | None) -> Seat:
    placements = [(under[0].inverse @ each.matrix).tolist() for each in under[1:]]
    return Seat([form_of(shape) for shape in under], placements, "", 0.0, anchor)


def stand_as_before(seat: Seat, under: list[Shape]) -> bool:
    return len(under) == len(seat.forms) and all(
        np.abs(under[0].matrix @ placement - shape.matrix).max()
        <= _ROUNDING * np.abs([under[0].matrix, shape.matrix]).max()
        for placement, shape in zip(seat.placements, under[1:], strict=True)
    )


def is_current(seat: Seat, under: list[Shape]) -> bool:
    return seat.forms == [form_of(shape) for shape in under] and stand_as_before(seat, under)


def shows_the_same(seat: Seat, other: Seat) -> bool:
    return seat.sources == other.sources and abs(seat.cover - other.cover) < 1e-4


def of(
    obj: bpy.types.Object,
    geometry: Geometry,
    projector: Projector,
    found: Projection,
    met: Array,
    skin: Skin | None,
) -> Seat:
    """`met` is the area that each shape takes."""
    indices = np.flatnonzero(met).tolist()
    indices.sort(key=lambda index: geometry.shapes[index].object != obj.parent)
    under, ordered = [geometry.shapes[index] for index in indices], distinct(found.sources)
    sources = fingerprints.of_arrays(*(
        shape.arrays.positions.take(_vertices(shape, own), axis=0)
        for shape, _, own in geometry.by_shape(ordered)
    ))  # fmt: skip
    cover = float(met.sum() / lengths(projector.box[:3, :2].T).prod())
    anchor = _anchor(geometry, indices[0], projector, found, skin)
    return without_faces(under, anchor)._replace(sources=sources, cover=cover)


def _vertices(shape: Shape, which: Array | int) -> Array:
    """In the mesh's own order, even if the object is mirrored."""
    return shape.arrays.corner_vertices.take(shape.arrays.triangle_corners.take(which, axis=0))


def _anchor(
    geometry: Geometry, index: int, projector: Projector, found: Projection, skin: Skin | None
) -> Anchor:
    shape, own = geometry.shapes[index], found.sources - geometry.firsts[index]
    a, b, c = found.uvs.take(found.faces.T, axis=0)
    away = a + b + c - 1.5
    face = int(np.where((own >= 0) & (own < len(shape)), dot(away, away), np.inf).argmin())
    vertices, back = _vertices(shape, int(own[face])), np.linalg.inv(projector.matrix)
    corners = (shape.points[vertices] + shape.origin) @ back[:3, :3].T + back[:3, 3]
    bones, unposed = {}, None
    if skin is not None:
        vertex = found.faces[face, 0]
        bones = {name: float(row[vertex]) for name, row in skin.weights.items() if row[vertex]}
        unposed = (back @ np.linalg.inv(skin.posed[vertex]) @ projector.matrix).tolist()
    return Anchor(topology_of(shape), vertices.tolist(), corners.tolist(), bones, unposed)
