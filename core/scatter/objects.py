"""Scatter objects: making and removing them, and writing their plants."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ..data import assets, changes, homes, meshes, plants, records
from ..data.geometry import Geometry
from ..data.plants import Table
from ..errors import DresserError
from ..maths import quaternions
from ..maths.arrays import Array
from ..nodes import foliage
from . import resizing


def create(name: str, geometry: Geometry) -> bpy.types.Object:
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    record = records.claim(obj).scatter
    record.is_scatter = True
    for shape in geometry.shapes:
        record.grounds.add().object = shape.object
    if geometry.own_origin.any():
        obj.location = geometry.own_origin
        obj.matrix_world = obj.matrix_basis
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    plants.replace(obj.data, plants.empty())
    homes.collection_for(geometry.shapes[0], "Foliage").objects.link(obj)
    changes.advance()
    return obj


def remove(obj: Any) -> None:
    mesh = obj.data
    foliage.discard(obj)
    bpy.data.objects.remove(obj)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)
    changes.advance()


def all_in_file() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if records.is_scatter(obj) and obj.users]


def standing_on(grounds: list[bpy.types.Object]) -> list[bpy.types.Object]:
    own = set(grounds)
    listed = ((obj, records.scatter_of(obj).grounds) for obj in all_in_file())
    return [obj for obj, entries in listed if any(entry.object in own for entry in entries)]


def duplicate(obj: Any, geometry: Geometry) -> bpy.types.Object:
    """Beside other ground, under the same name."""
    twin, name = obj.copy(), name_of(obj)
    twin.data = obj.data.copy()
    records.scatter_of(twin).name, records.scatter_of(twin).named_object = name, twin.name
    homes.collection_for(geometry.shapes[0], "Foliage").objects.link(twin)
    foliage.refresh(twin)
    changes.advance()
    return twin


def name_of(obj: bpy.types.Object) -> str:
    record = records.scatter_of(obj)
    return record.name if record.named_object == obj.name else obj.name


def require_editable(obj: bpy.types.Object) -> None:
    records.require_known_schema(records.member_of(obj))
    for block in obj, meshes.mesh_of(obj):
        if block.library or block.override_library:
            raise DresserError(f"'{obj.name}' is linked from another file. Make it local first")
    meshes.require_object_mode(obj)


def own_mesh(obj: bpy.types.Object) -> Any:
    """The mesh to write, parted from that of a linked duplicate."""
    require_editable(obj)
    if meshes.is_shared(meshes.mesh_of(obj)):
        obj.data = meshes.mesh_of(obj).copy()
    return obj.data


def chunks(obj: bpy.types.Object, positions: Array) -> Array:
    world = positions + np.array(obj.matrix_world.translation)
    return np.floor(world / records.scatter_of(obj).chunk_size).astype(np.float32)


def rechunk(obj: bpy.types.Object) -> None:
    mesh = own_mesh(obj)
    plants.write_columns(mesh, {"chunk": chunks(obj, plants.Stored(mesh)["position"])})


def add(obj: bpy.types.Object, table: Table) -> Array:
    """Gives the new plants' ids."""
    record, count = records.scatter_of(obj), len(table["position"])
    # After two thousand million plants the ids begin again.
    ids = ((record.next_id + np.arange(count)) % (2**31 - 1)).astype(np.int32)
    if count:
        own_mesh(obj)
        resizing.append(obj, table | {"id": ids})
        record.next_id = int(ids[-1]) + 1
    return ids


def update(
    obj: bpy.types.Object,
    rows: Array,
    values: Mapping[str, Array],
    stored: plants.Stored | None = None,
) -> bool:
    """Set some columns of some plants. False if they had those values.

    `stored` is the scatter's table, if the caller has read some of it already.
    """
    stored, changed = stored or plants.Stored(obj.data), {}
    for name, new in values.items():
        if not np.array_equal(stored[name][rows], new.astype(stored[name].dtype)):
            stored[name][rows] = new
            changed[name] = stored[name]
    if changed:
        plants.write_columns(own_mesh(obj), changed)
    return bool(changed)


def delete(obj: bpy.types.Object, rows: Array) -> int:
    kept = np.ones(len(meshes.mesh_of(obj).vertices), dtype=bool)
    kept[rows] = False
    if not kept.all():
        own_mesh(obj)
        resizing.keep_only(obj, kept)
    return len(kept) - int(kept.sum())


def placements(obj: bpy.types.Object, table: Mapping[str, Array], rows: Array) -> Array:
    """(n, 4, 4) in the world, as the nodes place the plants."""
    turns = quaternions.to_matrices(table["rotation"][rows])
    result = np.zeros((len(rows), 4, 4))
    result[:, :3, :3], result[:, 3, 3] = turns * table["scale"][rows, None, None], 1
    result[:, :3, 3] = table["position"][rows] - turns[:, :, 2] * table["sink"][rows, None]
    matrix = assets.world_matrix(obj)
    return result if (matrix == np.eye(4)).all() else matrix @ result
