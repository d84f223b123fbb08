import bpy

import surface_dresser as sd

from .recording import header, shown, use_tool


def test_the_panel_follows_the_layers_and_the_shape(empty_file):
    sd.register()
    bpy.ops.mesh.primitive_plane_add()
    use_tool("Probe")
    assert "has layers" in " ".join(shown("PT_probe"))
    bpy.ops.surface_dresser.add_layer(preset="GRASS", resolution=32)
    use_tool("Probe")
    assert {"radius", "find_sites", "save_site_picture"} <= set(shown("PT_probe"))
    assert "Tick the layers" in " ".join(shown("PT_probe"))
    bpy.ops.surface_dresser.toggle_forbidden(layer="Grass")
    bpy.context.scene.surface_dresser.probe.shape = "RECTANGLE"
    assert "Tick the layers" not in " ".join(shown("PT_probe"))
    assert {"radius", "size", "rotation"} & set(shown("PT_probe")) == {"size", "rotation"}
    assert {"depth", "threshold"} <= set(shown("PT_pick_forbidden"))
    assert {"Forbidden: Grass", "size", "find_sites"} <= set(header("Probe"))
    bpy.context.scene.surface_dresser.probe.rule = "ALLOW"
    bpy.context.scene.surface_dresser.probe.axis = "CUSTOM"
    assert "Allowed: Grass" in header("Probe")
    assert {"allows_bare", "forbids_bare"} & set(shown("PT_probe")) == {"allows_bare"}
    assert {"axis", "direction", "depth", "show_tint"} <= set(shown("PT_probe_options"))
