"""The slice of policy that each step reads. A step is stale exactly when its slice changes."""

from typing import Any

from stepseal.policy.project import Model, Project

Slice = dict[str, Any]


def spec(project: Project, model: Model) -> Slice:
    return {
        "name": model.name,
        "class": model.model_class.name,
        "kind": model.model_class.kind,
        "brief": model.brief,
        "author": model.author,
        "licence": model.licence,
        "replaces": model.replaces,
    }


def build(project: Project, model: Model) -> Slice:
    return {"entry": model.entry_name}


def gaps(project: Project, model: Model) -> Slice:
    """A limit of None only warns, which is the default for imported models."""
    default = 0 if model.spec else None
    limits = model.model_class.gaps
    return {key: limits.get(key, default) for key in ("floating_parts", "open_edges")}


def clips(project: Project, model: Model) -> Slice:
    """Any of wearer, socket, animations, grip, leave_out and depth; the model's win."""
    return {"kind": model.model_class.kind, **model.model_class.clips, **model.clips}


def carve(project: Project, model: Model) -> Slice:
    rules = model.model_class
    if model.geometry == "keep":
        return {"geometry": "keep", "hidden_share": rules.carve.get("hidden_share")}
    return {
        "geometry": "rewrite",
        "target": rules.target,
        "max_error": rules.carve.get("max_error"),
        "protect": rules.carve.get("protect", []),
        "snap": rules.snap,
        "sockets": rules.sockets,
    }


def file_pass(project: Project, model: Model) -> Slice:
    rules = model.model_class
    if model.geometry == "keep":
        return {"geometry": "keep", "limits": rules.limits}
    return {
        "geometry": "rewrite",
        "limits": rules.limits,
        "snap": rules.snap,
        "sockets": rules.sockets,
    }


def triangles(project: Project, model: Model) -> Slice:
    return {"target": model.model_class.target, "cap": model.model_class.cap}


def class_fields(project: Project, model: Model) -> Slice:
    rules = model.model_class
    return {
        "sockets": rules.sockets,
        "size": rules.size,
        "origin": rules.origin,
        "schema": rules.fields,
        "fields": model.fields,
    }


def lod_collision(project: Project, model: Model) -> Slice:
    return {"name": model.name, "lods": model.model_class.lods}


def godot_import(project: Project, model: Model) -> Slice:
    return {"engine": project.engine.kind, "sockets": model.model_class.sockets}


def nothing(project: Project, model: Model) -> Slice:
    return {}
