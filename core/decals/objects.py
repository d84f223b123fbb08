"""Decal objects: making them, projecting them again, and removing them."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..data import changes, decal_record, homes, meshes, records, shapes
from ..data import geometry as geometries
from ..data.geometry import Geometry
from ..data.shapes import Shape
from ..errors import DresserError
from ..nodes import decal_material
from . import meshing, projecting, seats, skinning, stacking
from .projecting import Projection, Projector
from .skinning import Skin

_PLACED_AS = "_dresser_placed_as"
PICTURE = "picture"
# For each kind of decal, the material for an object of that kind.
MATERIALS: dict[str, Callable[[bpy.types.Object], bpy.types.Material]] = {
    PICTURE: lambda obj: decal_material.for_decal(records.decal_of(obj))
}


@contextmanager
def quietly() -> Iterator[None]:
    """Setting fields in here projects and restyles nothing."""
    listeners, decal_record.on_change[:] = list(decal_record.on_change), []
    try:
        yield
    finally:
        decal_record.on_change[:] = listeners


def require_hit(geometry: Geometry, projector: Projector) -> Projection:
    found = projecting.project(geometry, projector)
    if found is None:
        raise DresserError(
            "The decal meets no face that looks toward it. Put its point on the surface, "
            "turn its normal outward, or raise its depth or max_angle"
        )
    return found


def create(
    geometry: Geometry,
    projector: Projector,
    fields: Mapping[str, Any],
    kind: str = PICTURE,
    name: str = "Decal",
    found: Projection | None = None,
) -> bpy.types.Object:
    found = found or require_hit(geometry, projector)
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    try:
        decal = records.claim(obj).decal
        with quietly():
            decal.kind, decal.size, decal.depth = kind, projector.size[:2], projector.size[2]
            decal.max_angle, decal.through = projector.max_angle, projector.through
            for field, value in fields.items():
                setattr(decal, field, value)
        aim_at(obj, geometry)
        obj.visible_shadow = False
        decal.order, offset = stacking.place_on_top(obj, projector.box)
        host = lay(obj, geometry, projector, found, skinning.of(geometry, found), offset)
        meshes.mesh_of(obj).materials.append(MATERIALS[kind](obj))
        homes.collection_for(host, "Decals").objects.link(obj)
    except BaseException:
        remove([obj])
        raise
    changes.note_addition()
    return obj


def aim_at(obj: bpy.types.Object, geometry: Geometry) -> None:
    if "target names" not in geometry.derived:
        geometry.derived["target names"] = json.dumps([s.object.name for s in geometry.shapes])
    records.decal_of(obj).target_names = geometry.derived["target names"]


def lay(
    obj: Any,
    geometry: Geometry,
    projector: Projector,
    found: Projection,
    skin: Skin | None,
    offset: float,
) -> Shape:
    """The object that takes most of the decal becomes its parent."""
    met = projecting.areas_by_shape(geometry, found)
    host, decal = geometry.shapes[int(met.argmax())], records.decal_of(obj)
    if obj.parent not in {geometry.shapes[index].object for index in np.flatnonzero(met)}:
        obj.parent, obj.parent_type = host.object, "OBJECT"
        obj.matrix_parent_inverse = Matrix(host.inverse.tolist())
        # The world matrix too, so that it is right before the scene is next evaluated.
        obj.matrix_world = Matrix(projector.matrix.tolist())
        obj.matrix_basis = Matrix(projector.matrix.tolist())
    decal.targets.clear()
    for other in (geometry.shapes[index].object for index in np.flatnonzero(met)):
        if other != obj.parent:
            decal.targets.add().object = other
    # From the matrix as Blender has rounded it, or far from the origin the mesh would shift.
    to_mesh = np.linalg.inv(np.array(shapes.unevaluated_matrix(obj)))
    meshing.write(
        obj, found, to_mesh if skin is None else to_mesh @ np.linalg.inv(skin.posed), offset
    )
    skinning.bind(obj, skin)
    _note_placement(obj)
    seats.write(obj, seats.of(obj, geometry, projector, found, met, skin))
    return host


def set_aside(obj: bpy.types.Object, under: list[Shape]) -> None:
    """It keeps its anchor, by which it finds its way back, unless it was moved away from there."""
    decal = records.decal_of(obj)
    anchor = None if has_moved(obj) else seats.read(obj).anchor
    meshing.write(obj, None, np.eye(4), decal.offset)
    _note_placement(obj)
    seats.write(obj, seats.without_faces(under, anchor))


def projector_of(obj: bpy.types.Object) -> Projector:
    decal, matrix = records.decal_of(obj), np.array(shapes.unevaluated_matrix(obj))
    return Projector(matrix, np.array([*decal.size, decal.depth]), decal.max_angle, decal.through)


def _placement(obj: Any) -> str:
    """Relative to the parent, which the decal follows without being projected again."""
    matrices = np.array([obj.matrix_parent_inverse, obj.matrix_basis], dtype=np.float32)
    return f"{zlib.crc32(matrices.data):08x}"


def _note_placement(obj: Any) -> None:
    """On the mesh too: undoing a typed move restores the object alone, since its undo step was
    made before the mesh followed."""
    records.decal_of(obj).placed_as = obj.data[_PLACED_AS] = _placement(obj)


def has_moved(obj: Any) -> bool:
    now = _placement(obj)
    return records.decal_of(obj).placed_as != now or obj.data.get(_PLACED_AS, now) != now


def targets_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    decal, names = (
        records.decal_of(obj),
        set(json.loads(records.decal_of(obj).target_names or "[]")),
    )
    named = [each for each in bpy.data.objects if each.name in names] if len(names) > 1 else []
    found = [*named, obj.parent, *(entry.object for entry in decal.targets)]
    return [o for o in dict.fromkeys(found) if o and o.type == "MESH" and not records.is_decal(o)]


def require_editable(obj: bpy.types.Object) -> None:
    records.require_known_schema(records.member_of(obj))
    meshes.require_paintable(obj)


def reproject(obj: bpy.types.Object, depsgraph: Any = None) -> bool:
    """A decal that now meets nothing is left with no faces, and gives False."""
    require_editable(obj)
    decal, targets = records.decal_of(obj), targets_of(obj)
    if not targets:
        raise DresserError(f"The surface under '{obj.name}' was deleted. Remove the decal")
    geometry, projector = geometries.of(targets, depsgraph), projector_of(obj)
    found = projecting.project(geometry, projector) if np.linalg.det(projector.box) else None
    if found is None:
        before = seats.read(obj)
        set_aside(obj, seats.shapes_under(obj, depsgraph))
        if seats.read(obj).anchor:  # it stays out of date, as a refresh may yet find its surface
            seats.write(obj, before._replace(sources=""))
    else:
        lay(obj, geometry, projector, found, skinning.of(geometry, found), decal.offset)
    return found is not None


def restyle(obj: Any) -> None:
    """A material that the artist has put in its place stays."""
    require_editable(obj)
    meshing.restyle(obj)
    former = obj.active_material
    record = records.dressed_material(former)
    if former is None or (record and record.decal_recipe):
        obj.active_material = MATERIALS[records.decal_of(obj).kind](obj)
        decal_material.discard_if_unused(former)


def duplicate(obj: Any) -> bpy.types.Object:
    twin = obj.copy()
    twin.data = obj.data.copy()
    for collection in obj.users_collection:
        collection.objects.link(twin)
    stacking.restack([*(other for other in stacking.in_order() if other != twin), twin])
    return twin


def remove(objects: Iterable[bpy.types.Object]) -> None:
    listed = list(objects)
    own = {meshes.mesh_of(obj) for obj in listed}
    materials = {material for mesh in own for material in mesh.materials}
    bpy.data.batch_remove(listed)
    bpy.data.batch_remove([mesh for mesh in own if not mesh.users])
    for material in materials:
        decal_material.discard_if_unused(material)
    stacking.forget()
    changes.advance()


def merge(objects: list[Any]) -> list[bpy.types.Object]:
    """One plain mesh for each material, and rig, in place of the decals."""
    batches: dict[tuple[Any, Any], list[Any]] = {}
    for obj in objects:
        require_editable(obj)
        batches.setdefault((obj.active_material, skinning.rig_of(obj)), []).append(obj)
    context: Any = bpy.context
    context.view_layer.update()
    for (material, _), batch in batches.items():
        first, own = batch[0], [meshing.own_mesh(obj) for obj in batch]
        parents = {obj.parent for obj in batch}
        if len(batch) > 1:
            with context.temp_override(
                active_object=first, object=first, selected_editable_objects=batch
            ):
                bpy.ops.object.join()
            bpy.data.batch_remove([mesh for mesh in own[1:] if not mesh.users])
        if len(parents) > 1:
            first.parent, first.matrix_basis = None, first.matrix_world.copy()
        records.decal_of(first).targets.clear()
        records.disown(first)
        meshing.make_plain(first.data)
        first.name = first.data.name = f"{material.name} Merged" if material else "Decals Merged"
    changes.advance()
    return [batch[0] for batch in batches.values()]
