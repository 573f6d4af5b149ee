"""Exports Blender's scene as glTF, for kits and for .blend sources. It runs inside Blender."""

import os
from typing import Any

import bpy

from stepseal.errors import StepsealError

Json = dict[str, Any]


def export_scene(path: str, options: Json) -> None:
    settings = {"export_apply": True, **options, "filepath": path, "export_format": "GLB"}
    if settings["export_apply"]:
        _unlink_cutters()
        for item in list(bpy.context.scene.objects) if settings.get("export_morph", True) else ():
            _keep_shape_keys(item)
    bpy.ops.export_scene.gltf(**settings)


def open_blend(call: Json) -> Json:
    """Lists the files that a .blend uses, and exports it if there is an `output`."""
    try:
        bpy.ops.wm.open_mainfile(filepath=call["blend"], load_ui=False, use_scripts=False)
    except RuntimeError:
        version = bpy.app.version_string
        return {"error": f"Blender {version} can't open it; save it again, or use a newer Blender"}
    used = (*bpy.data.images, *bpy.data.libraries, *bpy.data.fonts, *bpy.data.cache_files)
    files = {
        os.path.normpath(bpy.path.abspath(each.filepath, library=each.library).replace("\\", "/"))
        for each in used
        if each.filepath not in ("", "<builtin>")
        and (each.users or isinstance(each, bpy.types.Library))
        and not getattr(each, "packed_file", None)
    }
    try:
        if "output" in call:
            export_scene(call["output"], {"use_active_scene": True})
    except StepsealError as error:
        return {"error": str(error)}
    except (RuntimeError, TypeError) as error:
        said = [line for line in str(error).splitlines() if "Error" in line][-1:] or [str(error)]
        return {"error": f"Blender can't export it ({said[0][:160]}); try that in Blender"}
    meshes = (item for item in bpy.context.scene.objects if item.type == "MESH")
    return {"files": sorted(files), "hidden": sorted(m.name for m in meshes if _is_hidden(m))}


def _is_hidden(item: Any) -> bool:
    return bool(
        item.hide_render or not item.visible_get() or item.display_type in ("WIRE", "BOUNDS")
    )


def _unlink_cutters() -> None:
    """A hidden operand of a boolean still cuts, but is no part of the model."""
    bpy.context.view_layer.update()
    modifiers = [each for item in bpy.context.scene.objects for each in item.modifiers]
    for boolean in [each for each in modifiers if each.type == "BOOLEAN"]:
        if boolean.operand_type == "OBJECT" and boolean.object and _is_hidden(boolean.object):
            _unlink(boolean.object)
        elif boolean.operand_type == "COLLECTION" and boolean.collection:
            operands = bpy.data.collections.new("operands")  # in no scene
            for cutter in list(boolean.collection.all_objects):
                operands.objects.link(cutter)
                if _is_hidden(cutter):
                    _unlink(cutter, operands)
            boolean.collection = operands
    bpy.context.view_layer.update()


def _unlink(item: Any, but_from: Any = None) -> None:
    place = item.matrix_world.copy()
    item.parent, item.matrix_world = None, place
    for collection in item.users_collection:
        if collection != but_from:
            collection.objects.unlink(item)


def _keep_shape_keys(item: Any) -> None:
    """The exporter drops shape keys when it applies modifiers, so they are applied to each key."""
    modifiers = [each for each in item.modifiers if each.type != "ARMATURE" and each.show_viewport]
    keys = item.data.shape_keys if item.type == "MESH" else None
    if not (modifiers and keys and len(keys.key_blocks) > 1):
        return
    shapes, played = _modified_shapes(item), keys.animation_data
    same_points = len({len(shape.vertices) for shape in shapes}) == 1
    if not same_points or not keys.use_relative or (played and len(played.drivers)):
        raise StepsealError(
            f"the shape keys of {item.name} can't be kept under its {modifiers[0].name} modifier; "
            "apply or remove the modifier"
        )
    for modifier in modifiers:
        item.modifiers.remove(modifier)
    name, item.data.name = item.data.name, "unmodified"
    item.data = shapes[0].copy()
    item.data.name = name
    item.data.validate_material_indices()  # a boolean in Blender 3.4 leaves some uninitialised
    for old, shape in zip(keys.key_blocks, shapes):  # noqa: B905 (Blender's Python may be 3.9)
        new = item.shape_key_add(name=old.name, from_mix=False)
        new.data.foreach_set("co", [value for vertex in shape.vertices for value in vertex.co])
        new.slider_min, new.slider_max, new.value = old.slider_min, old.slider_max, old.value
    if played:
        _copy_clips(played, item.data.shape_keys.animation_data_create())


def _modified_shapes(item: Any) -> list[Any]:
    """The mesh with its modifiers and without its pose, once for each key."""
    posing = [each for each in item.modifiers if each.type == "ARMATURE" and each.show_viewport]
    shapes, item.show_only_shape_key = [], True
    for modifier in posing:
        modifier.show_viewport = False
    for index in range(len(item.data.shape_keys.key_blocks)):
        item.active_shape_key_index = index
        graph = bpy.context.evaluated_depsgraph_get()
        modified = item.evaluated_get(graph)
        shapes.append(
            bpy.data.meshes.new_from_object(
                modified, preserve_all_data_layers=True, depsgraph=graph
            )
        )
    item.show_only_shape_key = False
    for modifier in posing:
        modifier.show_viewport = True
    return shapes


def _copy_clips(old: Any, new: Any) -> None:
    new.action = old.action
    for track in old.nla_tracks:
        copy = new.nla_tracks.new()
        copy.name, copy.mute = track.name, track.mute
        for strip in track.strips:
            copy.strips.new(strip.name, int(strip.frame_start), strip.action)
