"""Comparing the open file with `sequence_model`.

Our own readers put things right as they go, which could hide a fault. So most comparisons read
Blender's data directly.
"""

import bpy
import numpy as np

import scenes
import surface_dresser as sd


def records_of(ground):
    tree = bpy.data.objects[ground.name].surface_dresser.stack
    return list(tree.surface_dresser.layers) if tree else []


def column(attribute, field="value", width=1, dtype="f"):
    values = np.empty((len(attribute.data), width), dtype)
    attribute.data.foreach_get(field, values.ravel())
    return values if width > 1 else values[:, 0]


def plants_in(ground, scatter):
    """By id: (u, v, yaw, scale), the world position, and whether it is hidden."""
    attributes = bpy.data.objects[scatter.name].data.attributes
    if not len(bpy.data.objects[scatter.name].data.vertices):
        return {}
    points = column(attributes["position"], "vector", 3).astype(float)
    rows = np.column_stack(
        [ground.uv_of(points), *(column(attributes[n]) for n in ("yaw", "scale"))]
    )
    ids, hidden = column(attributes["id"], dtype="i"), column(attributes["hidden"], dtype="?")
    assert len(set(ids)) == len(ids)
    return dict(zip(ids.tolist(), zip(rows, points, hidden.tolist(), strict=True), strict=True))


def compare(grounds, *, through_api):
    expected = [each.name for g in grounds for each in (g, *g.scatters, *g.decals)]
    assert sorted(bpy.context.scene.objects.keys()) == sorted([*expected, "Blade"])
    for ground in grounds:
        surface = sd.Surface(bpy.data.objects[ground.name]) if through_api else None
        _compare_layers(ground, surface)
        _compare_material(ground)
        for scatter in ground.scatters:
            _compare_plants(ground, scatter, surface)
        for decal in ground.decals:
            _compare_decal(ground, decal)
        if surface:
            assert sorted(surface.scatters.keys()) == sorted(s.name for s in ground.scatters)
            assert {d.object.name for d in surface.decals} == {d.name for d in ground.decals}


def _compare_layers(ground, surface):
    records, mesh = records_of(ground), bpy.data.objects[ground.name].data
    assert [(r.name, r.kind, r.store) for r in records] == [
        (layer.name, layer.kind, layer.store) for layer in ground.layers
    ]
    for layer, record in zip(ground.layers, records, strict=True):
        if surface:
            found = surface.layers[layer.name].weights()
        elif layer.store == "image":
            found = scenes.pixels(record.image)[..., record.channel]
        else:
            found = column(mesh.color_attributes[record.attribute], "color", 4)[:, record.channel]
        found = found.reshape(layer.weights.shape).astype(float)
        excess = np.abs(found - layer.weights) - layer.slack
        assert excess.max() < 2e-7, f"{ground.name}: {layer.name} is off by {excess.max():.3g}"
        layer.weights, layer.slack = found, 0.0
    if ground.blend:
        assert np.abs(sum(layer.weights for layer in ground.blend) - 1).max() < 1e-5


def _images_in(tree):
    for node in tree.nodes:
        if getattr(node, "image", None):
            yield node.image
        elif node.type == "GROUP":
            assert node.node_tree, f"'{node.name}' in '{tree.name}' has lost its group"
            yield from _images_in(node.node_tree)


def _compare_material(ground):
    """It shows this ground's maps and no other's; with no layers it is the artist's again."""
    material = bpy.data.objects[ground.name].active_material
    assert (material.name == "Paint") == (not ground.layers)
    shown = {image for image in _images_in(material.node_tree) if image.name[0] != "."}
    if ground.layers:
        tree = bpy.data.objects[ground.name].surface_dresser.stack
        assert material.surface_dresser.stack == tree
        assert not {tree.surface_dresser.shader, tree.surface_dresser.weights} & {None, tree}
    maps = {record.image for record in records_of(ground) if record.image}
    assert shown <= maps
    assert shown >= {r.image for r in records_of(ground) if r.image and r.kind == "overlay"}


def _compare_plants(ground, scatter, surface):
    shown = surface and surface.scatters[scatter.name].attribute("id").tolist()
    found = plants_in(ground, scatter)
    assert found.keys() == scatter.plants.keys()
    for number, (row, point, hidden) in found.items():
        wanted = scatter.plants[number]
        assert np.abs(point - ground.place(wanted[:2])).max() < 1e-4
        assert (row[2:] == wanted[2:]).all()
        assert scatter.is_hidden(wanted[:2]) in {None, hidden}, f"{scatter.name}: plant {number}"
    if surface:
        assert shown == [number for number, (*_, hidden) in found.items() if not hidden]


def _compare_decal(ground, decal):
    corners = scenes.world_triangles(bpy.data.objects[decal.name])
    areas = np.linalg.norm(scenes.area_vectors(corners), axis=1)
    assert 0.99 < areas.sum() / decal.size**2 < 1.2  # it need not lean with a slight tilt
    centre = ground.place(decal.uv)
    assert np.linalg.norm(areas @ corners.mean(axis=1) / areas.sum() - centre) < 0.01
    heights = (corners - centre) @ ground.normal
    assert 0 < heights.min() <= heights.max() < 0.01
