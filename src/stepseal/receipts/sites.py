"""Makes a copy of the project ready to run in: today's files, or those of a git ref."""

import os
from collections.abc import Mapping
from pathlib import Path

from stepseal import process
from stepseal.receipts.bench import Bench, NotComparable, Site
from stepseal.receipts.workspace import Workspace, forget_bytecode


def own_site(
    workspace: Workspace, project_root: Path, root: Path, files: Mapping[str, str]
) -> Site:
    forget_bytecode(root, files)
    return _site(project_root, root, workspace.folder / "build", workspace.compiler_cache(files))


def prepare(bench: Bench, site: Site, label: str = "prepare") -> None:
    if argv := bench.workload.parameters.get("prepare"):
        bench.succeed(bench.plan(label, {}, argv=argv, site=site))


def site_at(bench: Bench, project_root: Path, commit: str) -> Site:
    """The project as it was at `commit`. The user's checkout and index are not touched."""
    place = bench.workspace.folder / commit[:12]
    is_new = not place.exists()
    inside = _git(project_root, "rev-parse", "--show-prefix") or ""
    site = _site(project_root, place / "files" / inside, place / "build", place / "compiled")
    if is_new:
        index = {"GIT_INDEX_FILE": str(place / "index")}
        everything = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
        prefix = f"--prefix={(place / 'files').as_posix()}/"
        for words in (("read-tree", commit), ("checkout-index", "--all", prefix)):
            if _git(project_root, *everything, *words, env=index) is None:
                raise NotComparable(f"git can't check out commit {commit[:12]}; fetch it")
        if not site.root.is_dir():
            raise NotComparable(f"the project is not in commit {commit[:12]}; name a later ref")
        prepare(bench, site, f"prepare at {commit[:12]}")
    return site


def commit_of(root: Path, ref: str) -> str | None:
    return _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def _site(project_root: Path, root: Path, build: Path, compiled: Path) -> Site:
    build.mkdir(parents=True, exist_ok=True)
    env = {"STEPSEAL_BUILD": str(build), "NUMBA_CACHE_DIR": str(compiled)}
    if root != project_root and (search := os.environ.get("PYTHONPATH")):
        # Or the copy would import today's modules.
        moved = (_moved(Path(part), project_root, root) for part in search.split(os.pathsep))
        env["PYTHONPATH"] = os.pathsep.join(map(str, moved))
    return Site(root, env)


def _moved(path: Path, old: Path, new: Path) -> Path:
    if path.is_relative_to(old) and (new / path.relative_to(old)).exists():
        return new / path.relative_to(old)
    return path


def _git(root: Path, *words: str, env: Mapping[str, str] | None = None) -> str | None:
    try:
        output = process.output_of(["git", *words], cwd=root, env=env, timeout=600)
    except process.MissingProgram:
        return None
    return None if output is None else os.fsdecode(output).rstrip("\r\n")
