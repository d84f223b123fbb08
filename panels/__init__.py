"""The Dress tab, the toolbar tools and the status bar's hints. Nothing here changes data."""

import bpy

from ..operators.viewport import unregister_tool
from . import (
    bake,
    brush,
    cleaning,
    decal_tool,
    decals,
    export,
    foliage,
    foliage_details,
    foliage_tool,
    hints,
    layer_map,
    layers,
    look,
    memory,
    menus,
    paint_tool,
    probe,
    probe_tool,
    tools,
    upkeep,
    view,
    water,
    water_tool,
)

_CLASSES = (
    menus.SURFACE_DRESSER_MT_add_layer,
    menus.SURFACE_DRESSER_MT_fill_by_rules,
    menus.SURFACE_DRESSER_MT_copy_layer,
    menus.SURFACE_DRESSER_MT_from_vertex_group,
    menus.SURFACE_DRESSER_MT_layer,
    layers.SURFACE_DRESSER_UL_layers,
    upkeep.SURFACE_DRESSER_PT_out_of_date,
    tools.SURFACE_DRESSER_PT_tools,
    layers.SURFACE_DRESSER_PT_layers,
    look.SURFACE_DRESSER_PT_look,
    look.SURFACE_DRESSER_PT_textures,
    look.SURFACE_DRESSER_PT_edges,
    look.SURFACE_DRESSER_PT_displacement,
    layer_map.SURFACE_DRESSER_PT_map,
    view.SURFACE_DRESSER_PT_view,
    cleaning.SURFACE_DRESSER_PT_cleaning,
    cleaning.SURFACE_DRESSER_PT_finishing,
    brush.SURFACE_DRESSER_UL_brushes,
    brush.SURFACE_DRESSER_PT_brush,
    brush.SURFACE_DRESSER_PT_brushes,
    brush.SURFACE_DRESSER_PT_shape,
    brush.SURFACE_DRESSER_PT_stroke,
    brush.SURFACE_DRESSER_PT_limits,
    brush.SURFACE_DRESSER_PT_brush_layers,
    brush.SURFACE_DRESSER_PT_brush_water,
    probe.SURFACE_DRESSER_PT_probe,
    probe.SURFACE_DRESSER_PT_probe_options,
    probe_tool.SURFACE_DRESSER_PT_pick_forbidden,
    decals.SURFACE_DRESSER_PT_decals,
    decals.SURFACE_DRESSER_PT_chosen_decal,
    decals.SURFACE_DRESSER_PT_chosen_look,
    decals.SURFACE_DRESSER_PT_next_decal,
    decals.SURFACE_DRESSER_PT_next_look,
    decal_tool.SURFACE_DRESSER_PT_decal_picture,
    decal_tool.SURFACE_DRESSER_PT_decal_look,
    decal_tool.SURFACE_DRESSER_PT_decal_stamping,
    foliage.SURFACE_DRESSER_UL_species,
    foliage.SURFACE_DRESSER_PT_foliage,
    foliage.SURFACE_DRESSER_PT_species,
    foliage_details.SURFACE_DRESSER_PT_species_stance,
    foliage_details.SURFACE_DRESSER_PT_species_sources,
    foliage_details.SURFACE_DRESSER_PT_foliage_filters,
    foliage_details.SURFACE_DRESSER_PT_foliage_reapply,
    foliage.SURFACE_DRESSER_PT_foliage_brush,
    foliage_details.SURFACE_DRESSER_PT_foliage_display,
    foliage_tool.SURFACE_DRESSER_PT_pick_scatter,
    foliage_tool.SURFACE_DRESSER_PT_pick_species,
    foliage_tool.SURFACE_DRESSER_PT_pick_aspects,
    water.SURFACE_DRESSER_PT_water,
    water.SURFACE_DRESSER_PT_puddle,
    water.SURFACE_DRESSER_PT_new_puddles,
    water.SURFACE_DRESSER_PT_pools,
    upkeep.SURFACE_DRESSER_PT_audit,
    export.SURFACE_DRESSER_PT_export,
    bake.SURFACE_DRESSER_PT_bake,
    memory.SURFACE_DRESSER_PT_memory,
    paint_tool.SURFACE_DRESSER_PT_pick_layer,
    paint_tool.SURFACE_DRESSER_PT_pick_brush,
)
_TOOLS = (
    paint_tool.PaintTool,
    probe_tool.ProbeTool,
    decal_tool.DecalTool,
    foliage_tool.FoliageTool,
    water_tool.WaterTool,
)
# These add to Blender's own menus and status bar.
_ADDITIONS = hints, menus, cleaning, export


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=tool is _TOOLS[0])
    for module in _ADDITIONS:
        module.register()


def unregister() -> None:
    for module in reversed(_ADDITIONS):
        module.unregister()
    for tool in reversed(_TOOLS):
        unregister_tool(tool)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
