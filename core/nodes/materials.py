"""Putting a stack into objects' materials, and taking it out again.

The artist's material is never edited. The stack gets one copy of it, with our group before each
output, and the copy remembers the original.
"""

import hashlib
from collections.abc import Callable
from typing import Any

import bpy

from .. import notes
from ..data import compat, meshes, records, uv_sizes
from ..data.records import StackRecord
from . import groups, image_budget, shading
from .builder import Builder

_GROUP_WIDTH = 240
_LABEL, _BLANK = "Surface Dresser", "Surface Dresser Blank"


def dress(stack: StackRecord, objects: list[bpy.types.Object]) -> None:
    """Make every slot of the objects show the stack. Their meshes must be their own."""
    tree = records.tree_of(stack)
    copies: dict[Any, Any] = {}
    for obj in objects:
        if not obj.material_slots:
            meshes.mesh_of(obj).materials.append(None)
            records.record_of(obj).had_no_slots = True
        for slot in obj.material_slots:
            source = slot.material
            if _stack_tree(source) != tree:
                copies = copies or {_original(m): m for m in _copies(stack) if not _was_edited(m)}
                if source not in copies:
                    copies[source] = _copy_for(tree, source)
                slot.material = copies[source]
    if copies:
        image_budget.warn_if_tight(stack)
        _warn_of_invisible(objects)


def is_dressed(stack: StackRecord, obj: bpy.types.Object) -> bool:
    tree, slots = records.tree_of(stack), obj.material_slots
    return bool(slots) and all(_stack_tree(slot.material) == tree for slot in slots)


def undress(stack: StackRecord, objects: list[bpy.types.Object]) -> None:
    """Give the objects their former materials, and remove the stack's copies and inner groups."""
    tree = records.tree_of(stack)
    groups.empty(records.shader_of(stack))
    for obj in objects:
        uv_sizes.forget(obj)
        for slot in obj.material_slots:
            if _stack_tree(slot.material) == tree:
                slot.material = _original(slot.material)
        if records.record_of(obj).had_no_slots and [s.material for s in obj.material_slots] == [
            None
        ]:
            meshes.mesh_of(obj).materials.clear()
    for material in _copies(stack):
        edited = _was_edited(material)
        if not (edited or material.users):
            bpy.data.materials.remove(material)
            continue
        _remove_groups(material, tree)
        records.disown(material)
        if edited:
            material.use_fake_user = True
            notes.tell(f"Your edits to the material '{material.name}' are kept under that name")


def _warn_of_invisible(objects: list[bpy.types.Object]) -> None:
    if names := list(zero_alphas(objects)):
        notes.warn(
            f"Alpha is 0 in {notes.some_names(names)}, so the mesh is invisible where no layer"
            " covers it. Set Alpha to 1, or press Make Opaque in the Dress tab"
        )


def zero_alphas(objects: list[bpy.types.Object]) -> dict[str, list[Any]]:
    """The Alpha sockets that make our copies invisible, by material name.

    Some FBX files import so. Solid shading hides it, and washing would seem to eat the mesh.
    """
    used = {slot.material for obj in objects for slot in obj.material_slots}
    found = {m.name: _zero_alphas_of(m) for m in used if m and _stack_tree(m) and not m.library}
    return {name: found[name] for name in sorted(found) if found[name]}


def _zero_alphas_of(material: Any) -> list[Any]:
    ours = _groups(material, _stack_tree(material))
    shaders = (_principled_behind(_source_of(group.inputs["Shader"])) for group in ours)
    alphas = (shader.inputs["Alpha"] for shader in shaders if shader is not None)
    return [alpha for alpha in alphas if alpha.default_value == 0 and _source_of(alpha) is None]


def below_layers(material: Any, own: Callable[[Any], Any]) -> Any:
    """The original; or, if the artist has edited our copy, a new one that is passed to `own`."""
    tree = _stack_tree(material)
    if not tree or not _was_edited(material):
        return _original(material) if tree else material
    bare = own(material.copy())
    _remove_groups(bare, tree)
    records.disown(bare)
    return bare


def _stack_tree(material: Any) -> Any:
    record = records.dressed_material(material)
    return record and record.stack


def _original(material: Any) -> Any:
    return records.record_of(material).original


def _copies(stack: StackRecord) -> list[Any]:
    tree = records.tree_of(stack)
    return [m for m in bpy.data.materials if _stack_tree(m) == tree and not m.library]


def _copy_for(tree: Any, source: Any) -> Any:
    other_tree = _stack_tree(source)
    material = source.copy() if source else bpy.data.materials.new("Dressed")
    material.use_fake_user = False
    record = records.claim(material)
    if other_tree:
        # It already shows another stack: swap the group, and keep the artist's edits.
        for node in _groups(material, other_tree):
            node.node_tree = _shader_of(tree)
    else:
        material.name = f"{source.name} Dressed" if source else material.name
        if not (source and compat.uses_nodes(source)):
            _imitate_plain_material(material)
        _insert_groups(material, tree)
        record.original, record.digest = source, _digest(material)
    record.stack = tree
    return material


def _imitate_plain_material(material: Any) -> None:
    compat.enable_nodes(material)
    material.node_tree.nodes.clear()
    build = Builder(material.node_tree)
    inputs = {
        "Base Color": (*material.diffuse_color[:3], 1),
        "Roughness": material.roughness,
        "Metallic": material.metallic,
        "Specular IOR Level": material.specular_intensity,
    }
    shader = build.node("ShaderNodeBsdfPrincipled", inputs).outputs[0]
    build.node("ShaderNodeOutputMaterial", {0: shader}, location=(300, 0))


def _insert_groups(material: Any, tree: Any) -> None:
    build, nodes = Builder(material.node_tree), material.node_tree.nodes
    active = nodes.active  # Solid shading shows the active image
    outputs = [node for node in nodes if node.type == "OUTPUT_MATERIAL"]
    outputs = outputs or [build.node("ShaderNodeOutputMaterial")]
    if not _has_image_node(material.node_tree):
        # Blender would look in our group for one, then show the paint's map and bake into it.
        label, place = "Keeps Blender off the paint's maps", outputs[0].location.copy()
        place.y += 80
        build.node("ShaderNodeTexImage", name=_BLANK, label=label, location=place, hide=True)
    for output in outputs:
        group = build.node("ShaderNodeGroup", node_tree=_shader_of(tree), label=_LABEL)
        group.parent, group.location = output.parent, output.location
        output.location.x += _GROUP_WIDTH
        _wire(_source_of(output.inputs["Surface"]), group, output)
    nodes.active = active


def _wire(shader: Any, group: Any, output: Any) -> None:
    build, principled = Builder(group.id_data), _principled_behind(shader)
    inputs = {"Shader": shader}
    if principled is not None:
        inputs["Normal"] = _source_of(principled.inputs["Normal"])
        inputs["Cutout"] = _source_of(principled.inputs["Alpha"])  # or leaves turn to cards
    for name, socket in inputs.items():
        build.feed(group.inputs[name], socket)
    build.feed(output.inputs["Surface"], group.outputs[0])


def our_nodes(material: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and node.label == _LABEL]


def relink(material: Any) -> None:
    """Where our node has lost its group, and so left an output with no shader."""
    tree = _stack_tree(material)
    if not tree or material.library or shading.has_lost_its_group(records.record_of(tree)):
        return
    nodes, empty = material.node_tree.nodes, [n for n in our_nodes(material) if not n.node_tree]
    for group in empty:
        if any(socket.is_linked for socket in group.outputs):  # until Blender updates the tree
            group.node_tree = _shader_of(tree)
    bare = [n for n in nodes if n.type == "OUTPUT_MATERIAL" and not n.inputs["Surface"].is_linked]
    shaders = [_former_shader(material, output) for output in bare] if empty else []
    for shader, group, output in zip(shaders, empty, bare, strict=False):
        group.node_tree = _shader_of(tree)
        _wire(shader, group, output)


def _former_shader(material: Any, output: Any) -> Any:
    """Of the shaders that lead nowhere, the one that the original has there, or else the last."""
    sockets = (socket for node in material.node_tree.nodes for socket in node.outputs)
    loose = [socket for socket in sockets if socket.type == "SHADER" and not socket.is_linked]
    original = getattr(_original(material), "node_tree", None)
    twin = original and original.nodes.get(output.name)
    if source := twin and _source_of(twin.inputs["Surface"]):
        loose = [socket for socket in loose if socket.node.name == source.node.name] or loose
    return loose[-1] if loose else None


def _has_image_node(tree: Any) -> bool:
    inner = (node.node_tree for node in tree.nodes if node.type == "GROUP" and node.node_tree)
    return any(node.type == "TEX_IMAGE" for node in tree.nodes) or any(map(_has_image_node, inner))


def _remove_groups(material: Any, tree: Any) -> None:
    blank = material.node_tree.nodes.get(_BLANK)
    if blank is not None and blank.image is None:
        material.node_tree.nodes.remove(blank)
    for group in _groups(material, tree):
        shader = _source_of(group.inputs["Shader"])
        for socket in [link.to_socket for link in group.outputs[0].links]:
            Builder(material.node_tree).feed(socket, shader)
        material.node_tree.nodes.remove(group)


def _groups(material: Any, tree: Any) -> list[Any]:
    shader = _shader_of(tree)
    return [n for n in material.node_tree.nodes if n.type == "GROUP" and n.node_tree == shader]


def _shader_of(tree: Any) -> Any:
    return records.shader_of(records.record_of(tree))


def _source_of(socket: Any) -> Any:
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


def _principled_behind(shader: Any) -> Any:
    while shader is not None and shader.node.type == "REROUTE":
        shader = _source_of(shader.node.inputs[0])
    return shader.node if shader is not None and shader.node.type == "BSDF_PRINCIPLED" else None


def _was_edited(material: Any) -> bool:
    return _digest(material) != records.record_of(material).digest


def _digest(material: Any) -> str:
    """Of the nodes, their images, links and values; not of where they lie."""
    tree = material.node_tree
    parts: list[Any] = sorted(
        (link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name)
        for link in tree.links
    )
    for node in sorted(tree.nodes, key=lambda node: node.name):
        sockets = (*node.inputs, *node.outputs)
        values = [getattr(socket, "default_value", None) for socket in sockets]
        ramp = getattr(getattr(node, "color_ramp", None), "elements", ())
        values += [(stop.position, *stop.color) for stop in ramp]
        image = getattr(node, "image", None)
        parts.append((node.name, node.mute, image and image.name))
        parts += [tuple(v) if hasattr(v, "__len__") else v for v in values if v is not None]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
