"""Laying one decal again on a surface that has changed, or a copy of it on another."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..data import changes, homes, meshes, records, shapes
from ..data import geometry as geometries
from ..data.geometry import Geometry
from ..data.shapes import Shape
from ..maths.arrays import Array
from . import following, objects, projecting, seats, skinning, stacking
from .following import Grip, Landing
from .seats import Anchor
from .skinning import Skin
from .steps import Step

_TURN_AND_SCALE = "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"


def may_be_stale(obj: bpy.types.Object) -> bool:
    under = seats.shapes_under(obj)
    return objects.has_moved(obj) or not seats.is_current(seats.read(obj), under)


def is_set_aside(obj: bpy.types.Object) -> bool:
    return not len(meshes.mesh_of(obj).polygons)


def _parent_of(obj: bpy.types.Object) -> Shape | None:
    return next((each for each in seats.shapes_under(obj) if each.object == obj.parent), None)


def _anchor_of(obj: bpy.types.Object) -> Anchor | None:
    return None if objects.has_moved(obj) else seats.read(obj).anchor


def _find(obj: bpy.types.Object, geometry: Geometry, reach: float | None) -> Landing | None:
    present, anchor, parent = objects.projector_of(obj), _anchor_of(obj), _parent_of(obj)
    if anchor is None:
        return following.land(geometry, present)
    grip, tries = following.grip_of(present, anchor, parent), []
    if parent is not None and seats.topology_of(parent) == anchor.topology:
        tries = following.by_anchor(grip, anchor, parent)
    elif parent is not None and len(parent) and len(geometry.shapes) > 1:
        tries = following.by_position(grip, geometries.of([parent.object]), reach)
    # With a hole under its middle, the rest of it may still have a surface.
    tries = tries or following.by_position(grip, geometry, reach) or [grip.projector]
    tries = [present if following.is_same_place(present, each) else each for each in tries]
    return following.land(geometry, *tries)


def plan(obj: bpy.types.Object, reach: float | None) -> Step:
    was_aside, is_doubtful = is_set_aside(obj), may_be_stale(obj)
    if not (was_aside or is_doubtful):
        return Step()
    under, targets = seats.shapes_under(obj), objects.targets_of(obj)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    has_faces = any(len(shapes.displayed(each, depsgraph)) for each in targets)
    geometry = geometries.of(targets) if has_faces else None
    landing = _find(obj, geometry, reach) if geometry else None
    if geometry is None or landing is None:
        write = partial(objects.set_aside, obj, under) if is_doubtful else None
        return Step(write, changes=not was_aside, is_aside=True)
    projector, found = landing
    skin, before = skinning.of(geometry, found), seats.read(obj)
    stays = np.array_equal(projector.matrix, objects.projector_of(obj).matrix)
    if stays and not objects.has_moved(obj) and seats.stand_as_before(before, under):
        met = projecting.areas_by_shape(geometry, found)
        seat = seats.of(obj, geometry, projector, found, met, skin)
        if seats.shows_the_same(before, seat):
            return Step(partial(seats.write, obj, seat))

    def lay() -> None:
        if not stays:
            _place(obj, projector.matrix)
        objects.lay(obj, geometry, projector, found, skin, records.decal_of(obj).offset)

    return Step(lay, changes=True, moves=not stays)


def _is_turned_like(obj: bpy.types.Object, basis: Array) -> bool:
    own, wanted = np.array(obj.matrix_basis)[:3, :3], basis[:3, :3]
    return np.allclose(own, wanted, atol=1e-5 * np.abs(wanted).max())


def _place(obj: Any, matrix: Array) -> None:
    above = np.array(shapes.unevaluated_matrix(obj)) @ np.linalg.pinv(np.array(obj.matrix_basis))
    basis = np.linalg.pinv(above) @ matrix
    channels = {name: tuple(getattr(obj, name)) for name in _TURN_AND_SCALE}
    only_shifts = _is_turned_like(obj, basis)
    # The world matrix too, so that it is right before the scene is next evaluated.
    obj.matrix_world = Matrix(matrix.tolist())
    obj.matrix_basis = Matrix(basis.tolist())
    if only_shifts:  # Blender has worked them out anew, perhaps as other numbers
        for name, values in channels.items():
            setattr(obj, name, values)
    elif not _is_turned_like(obj, basis):
        kept = np.array(obj.matrix_basis)
        # Under a stretched parent a turn is a shear, which only this matrix can hold.
        inverse = np.array(obj.matrix_parent_inverse) @ basis @ np.linalg.pinv(kept)
        obj.matrix_parent_inverse = Matrix(inverse.tolist())


def plan_copy(obj: bpy.types.Object, geometry: Geometry, move: Array, reach: float | None) -> Step:
    present, anchor = objects.projector_of(obj), _anchor_of(obj)
    grip = anchor and following.grip_of(present, anchor, _parent_of(obj)).carried(move)
    projector = grip.projector if grip else present._replace(matrix=move @ present.matrix)
    tries = following.by_position(grip, geometry, reach) if grip else []
    landing = following.land(geometry, *(tries or [projector]))
    if landing is None:
        nearest = geometry.nearest(projector.matrix[None, :3, 3]).triangles
        host = geometry.shapes[int(geometry.shape_indices(nearest)[0])]
        write = partial(_copy_aside, obj, geometry, host, projector, grip)
        return Step(write, changes=True, is_aside=True)
    host = geometry.shapes[int(projecting.areas_by_shape(geometry, landing.found).argmax())]
    skin = skinning.of(geometry, landing.found)
    return Step(partial(_copy_onto, obj, geometry, host, landing, skin), changes=True)


def _copy(obj: Any, geometry: Geometry, host: Shape, projector: projecting.Projector) -> Any:
    mesh, twin = obj.data.copy(), obj.copy()
    order, offset = stacking.place_on_top(twin, projector.box)
    twin.data, decal = mesh, records.decal_of(twin)
    decal.order, decal.offset = order, offset
    decal.targets.clear()
    objects.aim_at(twin, geometry)
    twin.constraints.clear()
    twin.parent, twin.parent_type = host.object, "OBJECT"
    twin.matrix_parent_inverse = Matrix(np.linalg.pinv(host.matrix).tolist())
    _place(twin, projector.matrix)
    homes.collection_for(host, "Decals").objects.link(twin)
    changes.note_addition()
    return twin


def _copy_onto(
    obj: bpy.types.Object, geometry: Geometry, host: Shape, landing: Landing, skin: Skin | None
) -> None:
    twin = _copy(obj, geometry, host, landing.projector)
    objects.lay(twin, geometry, *landing, skin, records.decal_of(twin).offset)


def _copy_aside(
    obj: Any, geometry: Geometry, host: Shape, projector: projecting.Projector, grip: Grip | None
) -> None:
    twin = _copy(obj, geometry, host, projector)
    skinning.bind(twin, None)
    objects.set_aside(twin, [host])
    corners = grip and grip.carried(np.linalg.pinv(projector.matrix)).corners[:, 0].tolist()
    anchor = Anchor(0, [], corners, {}, None) if corners else None
    seats.write(twin, seats.without_faces([host], anchor))
