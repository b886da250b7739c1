"""Renders a GLB file as Blender imports it, for comparing with `assetscope render`.

blender -b -P tests/gltf/render.py -- SCENE.glb PICTURE.png [CAMERA]
"""

import sys

import bpy
import numpy

# Blender 3.4's importer uses a name that NumPy 1.24 removed.
numpy.bool = bool

source, picture, *camera_name = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source)

scene = bpy.context.scene
cameras = [it for it in scene.objects if it.type == "CAMERA" and camera_name in ([], [it.data.name])]
if not cameras:
    sys.exit(f"{source} has no such camera")
scene.camera = cameras[0]
scene.world = bpy.data.worlds.new("Grey")
scene.world.color = (0.2, 0.2, 0.2)
scene.view_settings.view_transform = "Standard"
# Cycles needs no graphics adapter.
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.render.resolution_x, scene.render.resolution_y = 640, 400
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)
