"""Run by Blender: writes an arm 2 m tall, rigged and textured, as .blend and .fbx."""

import sys

import bpy

folder = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.object.armature_add()
rig = bpy.context.object
bpy.ops.mesh.primitive_cube_add(size=1)
arm = bpy.context.object
arm.name, arm.parent = "Arm", rig
for vertex in arm.data.vertices:
    vertex.co.z = 2 * vertex.co.z + 1
arm.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
arm.modifiers.new("Pose", "ARMATURE").object = rig
for frame, turn in ((1, 0), (20, 0.5)):
    rig.pose.bones[0].rotation_quaternion[1] = turn
    rig.pose.bones[0].keyframe_insert("rotation_quaternion", frame=frame)
rig.animation_data.action.name = "wave"
bpy.context.scene.frame_set(1)
paint = bpy.data.materials.new("Paint")
paint.use_nodes = True
nodes = paint.node_tree.nodes
image = nodes.new("ShaderNodeTexImage")
image.image = bpy.data.images.load(f"{folder}/maps/skin.png")
paint.node_tree.links.new(image.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
arm.data.materials.append(paint)
bpy.ops.export_scene.fbx(filepath=f"{folder}/arm.fbx", add_leaf_bones=False)

# What an exporter gets wrong by itself: shape keys under a modifier, and a hidden cutter.
arm.shape_key_add(name="Basis")
for point in arm.shape_key_add(name="Swell").data:
    point.co.y *= 1.5
bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 2))
cutter = bpy.context.object
cutter.name, cutter.hide_render = "Cutter", True
arm.modifiers.new("Cut", "BOOLEAN").object = cutter
script = bpy.data.texts.new("on_open.py")
script.write(f"open({folder + '/ran'!r}, 'w')")
script.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/arm.blend")
bpy.ops.file.make_paths_relative()
bpy.ops.wm.save_mainfile()
