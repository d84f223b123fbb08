"""Writing a projection into a decal's mesh, and the changes that need no new projection."""

from typing import Any

import bpy
import numpy as np

from ..data import meshes, records
from ..maths.arrays import Array, unit
from ..nodes.decal_material import COLOR_ATTRIBUTE
from .projecting import Projection

UV_MAP = "UVMap"
# Hidden attributes, from which the offset, UVs and colours can be set again.
_LIFT, _PLACE, _FADE = ".decal_lift", ".decal_place", ".decal_fade"


def own_mesh(obj: bpy.types.Object) -> Any:
    if meshes.is_shared(meshes.mesh_of(obj)):  # as after Alt+D
        obj.data = meshes.mesh_of(obj).copy()
    return obj.data


def _put(mesh: Any, name: str, kind: str, domain: str, values: Array) -> None:
    if name not in mesh.attributes:
        mesh.attributes.new(name, kind, domain)
    meshes.write_attribute(mesh, name, values)


def _times(linear: Array, vectors: Array) -> Array:
    """(n, 3) by one (3, 3) matrix, or each by its own."""
    return vectors @ linear.T if linear.ndim == 2 else (linear @ vectors[..., None])[..., 0]


def write(obj: bpy.types.Object, found: Projection | None, to_mesh: Array, offset: float) -> None:
    """`to_mesh` is (4, 4) from the world, or one such for each vertex."""
    mesh = own_mesh(obj)
    mesh.clear_geometry()
    records.decal_of(obj).offset = offset
    if found is None:
        return
    linear = to_mesh[..., :3, :3]
    positions = _times(linear, found.positions + found.lifts * offset) + to_mesh[..., :3, 3]
    # Blender turns the faces of a mirrored object round again.
    order = slice(None, None, -1 if np.linalg.det(linear.reshape(-1, 3, 3)[0]) < 0 else 1)
    faces = found.faces[:, order]
    meshes.set_faces(mesh, positions, faces.ravel(), np.arange(0, faces.size, 3))
    _put(mesh, _LIFT, "FLOAT_VECTOR", "POINT", _times(linear, found.lifts))
    _put(mesh, _PLACE, "FLOAT2", "POINT", found.uvs)
    _put(mesh, _FADE, "FLOAT", "CORNER", found.fades[:, order])
    back = np.linalg.inv(linear).swapaxes(-1, -2)
    normals = found.normals[:, order].reshape(-1, 3)
    normals = _times(back if back.ndim == 2 else back[faces.ravel()], normals)
    meshes.set_corner_normals(mesh, unit(normals))
    restyle(obj)


def restyle(obj: bpy.types.Object) -> None:
    mesh, decal = own_mesh(obj), records.decal_of(obj)
    names = _PLACE, _FADE, ".corner_vert"
    places, fades, vertices = (meshes.read_attribute(mesh, name) for name in names)
    if places is None or fades is None or vertices is None or not len(fades):
        return
    uvs = places.take(vertices, axis=0)
    if decal.mirror:
        uvs[:, 0] = 1 - uvs[:, 0]
    columns, rows = decal.atlas
    row, column = divmod(decal.cell % (columns * rows), columns)
    if columns * rows > 1:
        uvs = (uvs + np.array([column, rows - 1 - row])) / (columns, rows)
    meshes.write_uvs(mesh, UV_MAP, uvs)
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]
    mesh.uv_layers[UV_MAP].active_render = True
    colors = np.empty((len(fades), 4), dtype=np.float32)
    colors[:, :3], colors[:, 3] = tuple(decal.tint), fades * decal.opacity
    _put(mesh, COLOR_ATTRIBUTE, "FLOAT_COLOR", "CORNER", colors)
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = COLOR_ATTRIBUTE


def lift_to(obj: bpy.types.Object, offset: float) -> None:
    mesh, decal = own_mesh(obj), records.decal_of(obj)
    positions, lifts = (meshes.read_attribute(mesh, name) for name in ("position", _LIFT))
    if positions is not None and lifts is not None and not mesh.is_editmode:
        meshes.write_attribute(mesh, "position", positions + lifts * (offset - decal.offset))
        mesh.update()
    decal.offset = offset


def make_plain(mesh: Any) -> None:
    for name in _LIFT, _PLACE, _FADE:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
