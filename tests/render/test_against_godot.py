"""Our rasteriser against real Godot 4, through one camera and in one light, without shadows."""

from pathlib import Path

import numpy as np
import pytest
from support import materials
from support.godot import GODOT

from stepseal.engines.godot import pictures
from stepseal.engines.godot.program import find_godot
from stepseal.engines.godot.scratch import Placed
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.gltf.references import references
from stepseal.policy.sections.engine import Engine
from stepseal.render.camera import fitted
from stepseal.render.layout import View, stand
from stepseal.render.painter import paint
from stepseal.render.views import showing_side
from stepseal.steps.sheet_poses import drawn_surfaces

pytestmark = pytest.mark.godot

CHANGES = (None, *materials.SEEN, *(change for change, _ in materials.IGNORED))


def both(bundles, folder):
    """For each model, our shot and Godot's."""
    stages = [stand(drawn_surfaces(load(bundle), 1)) for bundle in bundles]
    views = [View(s, fitted(s.points, *showing_side(s), (160, 160))) for s in stages]
    placed = [
        Placed(f"m{n}/{bundle.entry}", {f"m{n}/{k}": data for k, data in bundle.files.items()})
        for n, bundle in enumerate(bundles)
    ]
    godot = find_godot(Engine(kind="godot", command=(GODOT,)), folder)
    drawn = dict(pictures.draw(godot, placed, [[view] for view in views], None))
    return [(ours, drawn[n].shots[0]) for n, ours in enumerate(paint(views))]


def overlap(ours, theirs):
    one, other = ours.cover > 0, theirs.cover > 0
    return (one & other).sum() / (one | other).sum()


def difference(ours, theirs):
    """The mean, in levels of 255, where both show the model."""
    shared = (ours.cover > 0) & (theirs.cover > 0)
    return np.abs(ours.pictures[0].astype(int) - theirs.pictures[0])[shared].mean()


@pytest.fixture(scope="module")
def balls(tmp_path_factory):
    bundles = [materials.ball(change).bundle() for change in CHANGES]
    return dict(zip(CHANGES, both(bundles, tmp_path_factory.mktemp("balls")), strict=True))


@pytest.mark.parametrize("change", CHANGES)
def test_we_draw_what_godot_draws(balls, change):
    assert overlap(*balls[change]) > 0.97
    assert difference(*balls[change]) < 12


@pytest.mark.parametrize("change", materials.SEEN)
def test_the_plain_ball_would_not_have_passed_for_it(balls, change):
    ours, theirs = balls[change]
    assert difference(balls[None][0], theirs) > 1.4 * difference(ours, theirs)


def read(path):
    alone = Bundle(path.name, {path.name: path.read_bytes()})
    names = map(alone.path_of, references(parse(alone.data, path.name).document))
    return Bundle(path.name, {**alone.files, **{n: (path.parent / n).read_bytes() for n in names}})


@pytest.mark.corpus
def test_the_corpus_game_models(corpus, tmp_path):
    packs = [
        Path(pack) for name in ("kaykit*", "kenney*", "godot-demos") for pack in corpus.glob(name)
    ]
    paths = sorted(p for pack in packs for p in pack.rglob("*") if p.suffix in (".glb", ".gltf"))
    pairs = both([read(path) for path in paths], tmp_path)
    assert len(pairs) == 40
    assert min(overlap(*pair) for pair in pairs) > 0.85
    differences = sorted(difference(*pair) for pair in pairs)
    assert np.median(differences) < 5
    assert differences[-2] < 13  # the last is a tree with leaves finer than a pixel
    assert differences[-1] < 40
