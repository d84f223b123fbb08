"""Redraws the viewports when the tool changes, since our panels and overlays follow it.

Blender itself then redraws only the toolbar and the tool's header.
"""

from typing import Any

import bpy

from .viewport import redraw_viewports

_OWNER = object()


def _redraw() -> None:
    redraw_viewports(bpy.context)


@bpy.app.handlers.persistent
def follow(*_args: Any) -> None:
    """Loading a file ends every subscription, so this is called again after it."""
    forget()
    tools: Any = bpy.types.WorkSpace, "tools"
    bpy.msgbus.subscribe_rna(key=tools, owner=_OWNER, args=(), notify=_redraw)


def forget() -> None:
    bpy.msgbus.clear_by_owner(_OWNER)
