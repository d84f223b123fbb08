"""The commands that hand over to a program in a bpy environment, or to Blender."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .checkout import ROOT
from .environments import bpy_environment
from .errors import DevError


def run_module(module: str, arguments: list[str], bpy: str | None, cwd: Path = ROOT) -> int:
    python = bpy_environment(bpy).python
    env = {**os.environ, **_absolute_settings()}
    if module != "pytest":
        env["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tools"), str(ROOT)])
    # Each version of Mesa cuts the shader cache's index to its own size, which ends a program
    # that has it mapped with a bus error. A wheel and a Blender binary may bring different ones.
    with tempfile.TemporaryDirectory(prefix="shaders-") as shaders:
        env.setdefault("MESA_SHADER_CACHE_DIR", shaders)
        # -P keeps files in the working folder from shadowing modules.
        code = subprocess.call([str(python), "-P", "-m", module, *arguments], cwd=cwd, env=env)
    if code < 0:
        raise DevError(f"{module} was ended by signal {-code}.")
    return code


def build_extension(out: Path, bpy: str | None) -> int:
    """Make the zip with Blender's own builder, which the bpy wheel also carries."""
    out.mkdir(parents=True, exist_ok=True)
    script = (
        "import bpy, os, subprocess, sys\n"
        "folder = bpy.utils.system_resource('SCRIPTS', path='addons_core/bl_pkg/cli')\n"
        "builder = os.path.join(folder, 'blender_ext.py')\n"
        "os._exit(subprocess.call([sys.executable, builder, 'build', *sys.argv[1:]]))\n"
    )
    folders = ["--source-dir", str(ROOT), "--output-dir", str(out)]
    return subprocess.call([str(bpy_environment(bpy).python), "-c", script, *folders])


def _absolute_settings() -> dict[str, str]:
    """Paths that the user gave, made safe against a change of working folder."""
    blender = os.environ.get("BLENDER", "")
    paths = {"BLENDER": blender and shutil.which(blender), "CORPUS": os.environ.get("CORPUS")}
    return {name: str(Path(path).absolute()) for name, path in paths.items() if path}
