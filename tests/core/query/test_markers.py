import json
import math

import bpy
import numpy as np
import pytest
from exports import TO_GLTF, TO_UNITY, TO_UNREAL, Glb, from_engine, trs
from mathutils import Matrix

import scenes
import surface_dresser as sd


def field():
    """Of 20 m, moved, turned and scaled, so that a site's own coordinates are not the world's."""
    ground = scenes.grid(8, 10, name="Ground")
    ground.location.x, ground.rotation_euler.z, ground.scale = 1, 0.3, (2, 2, 2)
    surface = sd.Surface(ground)
    surface.add_layer("road", resolution=256)
    return surface


def place(empty):
    bpy.context.view_layer.update()
    return pytest.approx(tuple(empty.matrix_world.translation), abs=1e-5)


def faults(surface):
    return [(finding.kind, finding.names) for finding in surface.audit()]


@pytest.mark.parametrize("rise", [1.5, -1.5])
def test_a_site_follows_sculpted_ground_at_a_refresh(rise):
    surface = field()
    (site,) = surface.mark_sites([(3, 2, 0)], 1, ["road"])
    assert place(site) == (3, 2, 0)
    assert faults(surface) == []
    for vertex in surface.objects[0].data.vertices:
        vertex.co.z += rise
    (finding,) = surface.audit()
    assert (finding.kind, finding.names) == ("sites_adrift", ["Site"])
    finding.fix()
    assert place(site) == (3, 2, 2 * rise)
    assert faults(surface) == []


def test_a_stray_site_is_out_of_date_until_a_refresh_counts_it():
    surface = field()
    moved, held, _ = surface.mark_sites([(3, 2, 0), (0, 0, 0), (-3, 2, 0)], 1)
    assert surface.out_of_date == []
    moved.location.z = held.location.z = 1
    held.constraints.new("LIMIT_LOCATION")  # a refresh cannot move it, so no notice may ask to
    assert surface.out_of_date == ["Site 'Site'"]
    done = surface.refresh()
    assert (done.sites, done.changed, str(done)) == (1, True, "Fitted 1 site")
    assert done == (0, 0, 0, [])
    assert surface.out_of_date == []
    assert not surface.refresh().changed
    surface.objects[0].data.transform(Matrix.Translation((0, 0, 1)))
    surface.objects[0].data.update()
    assert surface.out_of_date == ["Site 'Site', 'Site.002'"]


def test_the_audit_tests_a_site_by_its_own_rule_after_renaming_and_reopening(tmp_path):
    surface = field()
    surface.mark_sites([(3, 2, 0)], 1, ["road"], name="Dig")
    surface.mark_sites([(3, 2, 0)], 1, name="Anywhere")
    surface.mark_sites([(3, 2, 0)], 1, allowed=[None], name="Bare")
    surface.mark_sites([(-3, 2, 0)], 1, ["road"], name="Far")
    surface.layers["road"].paint([(4.2, 2, 0)], scenes.hard(0.5))
    surface.layers["road"].name = "street"
    scenes.reopen(tmp_path)
    surface = sd.Surface(bpy.data.objects["Ground"])
    assert faults(surface) == [("blocked_sites", ["Bare", "Dig"])]
    assert [finding.kind for finding in sd.audit_file()] == ["blocked_sites"]
    bpy.data.objects["Dig"].scale = 0.5, 0.5, 0.5
    bpy.data.objects["Far"].location.x = -40
    assert faults(surface) == [("blocked_sites", ["Bare", "Far"])]


def test_a_rectangle_turns_with_its_empty():
    surface = field()
    (site,) = surface.mark_sites([(0, 0, 0)], None, ["road"], size=(6, 1), rotation=math.pi / 4)
    surface.layers["road"].paint([(-1.8, 1.8, 0)], scenes.hard(0.3))
    assert faults(surface) == []
    site.rotation_euler.z = -math.pi / 4
    assert faults(surface) == [("blocked_sites", ["Site"])]


@pytest.mark.parametrize(
    ("engine", "axes"), [("gltf", TO_GLTF), ("unity", TO_UNITY), ("unreal", TO_UNREAL)]
)
def test_sites_are_exported_in_the_engines_axes(tmp_path, engine, axes):
    surface = field()
    surface.mark_sites([(3, 2, 0)], 1.5, name="A")
    surface.mark_sites([(-3, 1, 0)], size=(4, 3), rotation=0.5, name="B")
    surface.export(tmp_path, engine, terrain=False)
    circle, box = json.loads((tmp_path / "dressing.json").read_text())["sites"]
    unit = np.abs(axes).max()
    assert (circle["name"], circle["radius"], circle["size"]) == (
        "A",
        pytest.approx(1.5 * unit),
        None,
    )
    assert box["size"] == pytest.approx([4 * unit, 3 * unit])
    wanted = trs((-3, 1, 0), (0, 0, math.sin(0.25), math.cos(0.25)))
    assert np.allclose(from_engine(trs(box["position"], box["rotation"]), axes), wanted, atol=1e-5)
    node = Glb(tmp_path / "scene.glb").nodes[box["node"]]
    found = from_engine(trs(node["translation"], node["rotation"]), TO_GLTF)
    assert np.allclose(found, wanted, atol=1e-5)


@pytest.mark.parametrize(
    "options", [{"forbidden": ["none"]}, {"collection": "Sites"}, {"name": ""}, {"size": (1, 1)}]
)
def test_bad_input_marks_nothing(options):
    surface = field()
    with pytest.raises(sd.DresserError):
        surface.mark_sites([(0, 0, 0)], 1, **options)
    assert len(bpy.data.objects) == 1


def test_a_site_without_size_is_named_by_the_audit_and_stops_no_refresh():
    surface = field()
    surface.mark_sites([(0, 0, 0)], 1)[0].scale = 0, 0, 0
    assert not surface.refresh().changed
    assert [finding.kind for finding in surface.audit()] == ["unreadable"]


def test_no_centres_mark_nothing_and_too_many_are_refused():
    surface = field()
    assert surface.mark_sites(surface.find_sites(99), 99) == []
    with pytest.raises(sd.DresserError, match="10,000"):
        surface.mark_sites(np.zeros((10_001, 3)), 1)
    assert not bpy.data.collections
