"""The artist's materials in glTF's terms. Blender's own exporter reads their nodes."""

import contextlib
import io
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import notes
from ..data import compat, meshes
from ..errors import DresserError
from ..nodes import materials
from ..nodes.scratch import Scratch
from . import glb, reading_films, reading_procedural
from .model import Material, Picture, Texture

_CLAMP, _NEAREST = 33071, 9728


class Materials:
    """Hands out materials at once, and describes them all in one run of the exporter."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._known: dict[tuple[Any, tuple[str, ...]], Material] = {}
        self._below: dict[Any, Any] = {}
        self._waiting: list[tuple[Any, Material]] = []

    def get(self, source: Any, uv_names: list[str]) -> Material:
        """A material names UV maps, so it depends on which ones a mesh has."""
        shown = source and source.original
        if shown not in self._below:
            self._below[shown] = materials.below_layers(shown, self._scratch.own)
        source = self._below[shown]
        named = _named(source, "UVMAP", "uv_map") | _named(source, "NORMAL_MAP", "uv_map")
        key = source, tuple(uv_names if named.intersection(uv_names[1:]) else uv_names[:1])
        key = key if len(key[1]) > 1 else (source, ("UVMap",) * len(key[1]))
        if key not in self._known:
            self._known[key] = self._new(source, uv_names[: len(key[1])])
        return self._known[key]

    def _new(self, source: Any, uv_names: list[str]) -> Material:
        if source is None:
            plain = {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0}
            plain["roughnessFactor"] = 0.5
            return Material("Default", {"pbrMetallicRoughness": plain, "doubleSided": True})
        if film := reading_films.material_of(source):
            return film
        tints = _named(source, "VERTEX_COLOR", "layer_name")
        tints |= _named(source, "ATTRIBUTE", "attribute_name")
        # An empty name stands for the mesh's default attribute.
        material = Material(source.name, {}, (min(tints) or "*") if tints else "")
        self._waiting.append((self._swatch(source, uv_names), material))
        return material

    def _swatch(self, source: Any, uv_names: list[str]) -> Any:
        obj = self._scratch.new_object()
        meshes.set_faces(obj.data, np.eye(3), np.arange(3), np.zeros(1))
        for name in uv_names:
            meshes.write_uvs(obj.data, name, np.eye(3)[:, :2])
        obj.data.materials.append(source)
        return obj

    def describe(self) -> None:
        if not self._waiting:
            return
        document, binary = self._run_exporter()
        nodes = {node.get("name"): node for node in document["nodes"]}
        for swatch, material in self._waiting:
            primitive = document["meshes"][nodes[swatch.name]["mesh"]]["primitives"][0]
            described = document["materials"][primitive["material"]]
            uv_count = len(swatch.data.uv_layers)
            material.gltf = _with_textures(described, document, binary, uv_count)
        if plain := [each.name for swatch, each in self._waiting if _stand_in(swatch, each)]:
            names = notes.some_names(plain)
            notes.tell(f"No engine can draw the nodes of {names}, so each got a plain color")

    def _run_exporter(self) -> tuple[dict[str, Any], bytes]:
        if not hasattr(bpy.types, "EXPORT_SCENE_OT_gltf"):
            raise DresserError("Exporting needs Blender's glTF add-on. Enable it in Preferences")
        for obj in self._scratch.scene.objects:
            obj.modifiers.clear()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "materials.glb")
            try:
                with self._scratch.entered(), contextlib.redirect_stdout(io.StringIO()):
                    bpy.ops.export_scene.gltf(
                        filepath=str(path),
                        use_active_scene=True,
                        export_animations=False,
                        export_current_frame=True,
                    )
            except RuntimeError as error:
                reason = str(error).strip().splitlines()[-1]
                raise DresserError(f"The glTF add-on cannot read the materials: {reason}") from None
            return glb.unpack(path.read_bytes())


def _stand_in(swatch: Any, material: Material) -> bool:
    """Gives a procedural material a plain colour."""
    pbr = material.gltf.setdefault("pbrMetallicRoughness", {})
    *color, alpha = pbr.get("baseColorFactor", [1, 1, 1, 1])
    if "baseColorTexture" in pbr or material.color_attribute or color != [1, 1, 1]:
        return False
    typical = reading_procedural.typical_color(swatch.data.materials[0])
    pbr["baseColorFactor"] = [*(typical or color), alpha]
    return typical is not None


def _named(material: Any, kind: str, field: str) -> set[str]:
    """What the material's linked nodes of one kind ask a mesh for."""
    trees = [material.node_tree] if material and compat.uses_nodes(material) else []
    found = set()
    for tree in trees:
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)
            elif node.type == kind:
                links = [link for socket in node.outputs for link in socket.links]
                if any(field == "uv_map" or _leads_to_color(link) for link in links):
                    found.add(getattr(node, field))
    return found


def _leads_to_color(link: Any) -> bool:
    """As a tint. An attribute that mixes two colours cannot be told in glTF."""
    node = link.to_node
    if node.type == "REROUTE" or getattr(node, "blend_type", "") == "MULTIPLY":
        return any(_leads_to_color(each) for socket in node.outputs for each in socket.links)
    return link.to_socket.name in {"Base Color", "Color"} and node.outputs[0].type == "SHADER"


def _with_textures(value: Any, document: dict[str, Any], binary: bytes, uv_count: int) -> Any:
    """Textures that the mesh has no UVs for are left out."""
    if not isinstance(value, dict):
        return value
    result = {}
    for key, inner in value.items():
        if not key.endswith("Texture"):
            result[key] = _with_textures(inner, document, binary, uv_count)
        elif inner.get("texCoord", 0) < uv_count and (found := _texture(inner, document, binary)):
            factors = {name: inner[name] for name in ("scale", "strength") if name in inner}
            result[key] = {"index": found, **factors}
    return result


def _texture(info: dict[str, Any], document: dict[str, Any], binary: bytes) -> Texture | None:
    texture = document["textures"][info["index"]]
    if "source" not in texture:
        return None
    image = document["images"][texture["source"]]
    sampler = document["samplers"][texture["sampler"]] if "sampler" in texture else {}
    view = document["bufferViews"][image["bufferView"]]
    data = binary[view.get("byteOffset", 0) :][: view["byteLength"]]
    return Texture(
        Picture(image.get("name", ""), data, "jpg" if "jpeg" in image["mimeType"] else "png"),
        info.get("texCoord", 0),
        sampler.get("wrapS") != _CLAMP,
        sampler.get("magFilter") != _NEAREST,
        info.get("extensions", {}).get("KHR_texture_transform"),
    )
