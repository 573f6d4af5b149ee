"""Imports a kit from its scratch copy, and puts the interpreter back afterwards.

This keeps builds honest and calls apart. It is no defence against a hostile kit.
"""

import contextlib
import os
import posixpath
import random
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import CodeType, ModuleType
from typing import Any

_PACKAGE = "_stepseal_project"  # the project's root, as the package that the kit is part of
_DOT = "%2E"  # a dot in a folder's name would start a new package


@lru_cache(maxsize=64)
def _compiled(path: str, source: bytes) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True, optimize=0)


class KitFinder(MetaPathFinder, Loader):
    """Finds modules beside the kit, then from the root. It reads no .pyc and writes none."""

    def __init__(self, folder: str, kit_path: str, files: Sequence[str]) -> None:
        self.folder, self.kit_path = folder, kit_path
        self.sources = {path for path in files if path.endswith(".py")}
        self.homes: dict[str, str] = {}  # module -> its path in the project, without .py

    def import_kit(self) -> ModuleType:
        parts = [part.replace(".", _DOT) for part in self.kit_path[:-3].split("/")]
        return import_module(".".join([_PACKAGE, *parts]))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for stem in self._stems(name):
            inside = posixpath.join(stem, "")
            for source, is_package in ((f"{inside}__init__.py", True), (f"{stem}.py", False)):
                if source in self.sources:
                    return self._spec(name, stem, source, is_package)
            is_folder = any(source.startswith(inside) for source in self.sources)
            if is_folder and ("." in name or not _is_installed(name)):
                return self._spec(name, stem, None, True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = module.__spec__ and module.__spec__.loader_state
        if source:
            module.__file__ = os.path.join(self.folder, *source.split("/"))
            with open(module.__file__, "rb") as file:
                code = _compiled(source, file.read())
            exec(code, vars(module))

    def _stems(self, name: str) -> list[str]:
        parent, _, last = name.rpartition(".")
        if parent:
            home = self.homes.get(parent)
            return [] if home is None else [posixpath.join(home, last.replace(_DOT, "."))]
        if name == _PACKAGE:
            return [""]
        if name == "stepseal" or name in sys.stdlib_module_names:
            return []
        return [posixpath.join(posixpath.dirname(self.kit_path), name), name]

    def _spec(self, name: str, stem: str, source: str | None, is_package: bool) -> ModuleSpec:
        self.homes[name] = stem
        return ModuleSpec(name, self, loader_state=source, is_package=is_package)


def _is_installed(name: str) -> bool:
    """As in Python itself, a real package wins over a bare folder of the same name."""
    found = PathFinder.find_spec(name)
    return found is not None and found.origin is not None


@contextlib.contextmanager
def sandboxed(folder: str, kit_path: str, files: Sequence[str]) -> Iterator[KitFinder]:
    finder = KitFinder(folder, kit_path, files)
    search_path, environment, start = list(sys.path), dict(os.environ), os.getcwd()
    # The live project must not answer for a module that the copy lacks.
    sys.path[:] = [entry for entry in search_path if entry and not _is_project(entry)]
    sys.meta_path.insert(0, finder)
    os.chdir(os.path.join(folder, posixpath.dirname(kit_path)))
    try:
        yield finder
    finally:
        os.chdir(start)
        sys.meta_path.remove(finder)
        sys.path[:] = search_path
        _forget_modules(finder)
        if dict(os.environ) != environment:
            os.environ.clear()
            os.environ.update(environment)
        random.seed()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()


def _is_project(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pipeline.yaml"))


def _forget_modules(finder: KitFinder) -> None:
    """Also those that the kit reached by adding one of its folders to sys.path."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name in finder.homes or (isinstance(file, str) and file.startswith(finder.folder)):
            del sys.modules[name]
    for entry in list(sys.path_importer_cache):
        if str(entry).startswith(finder.folder) or not os.path.isabs(entry):
            del sys.path_importer_cache[entry]
