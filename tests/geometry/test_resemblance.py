"""The shape signature that step 10 records, by which a disguised successor is flagged."""

import itertools

import numpy as np
import pytest
from support.solids import Scene, ball, box, carve, corpus_models, run_step, together, unwelded

from stepseal.geometry.resemblance import resembles

LEGS = [box((0.1, 1, 0.1), (x, -0.5, z)) for x in (-0.9, 0.9) for z in (-0.4, 0.4)]
TABLE = together(box((2, 0.1, 1)), *LEGS)
SNOWMAN = together(ball(1000), ball(1000, 0.6, (0, 0.7, 0)))
SWORD = together(box((0.1, 1.2, 0.02)), box((0.4, 0.05, 0.05), (0, -0.4, 0)))
TURN = {"rotation": [0.1, 0.7, 0.5, 0.5], "translation": [40, 2, -7]}


def signature(model):
    return run_step("class_fields", model).numbers["shape"]


def copy(shape, **node):
    scene = Scene()
    scene.part("Something else", shape, **node)
    return scene


DISGUISES = {
    "moved and turned": lambda shape: copy(shape, **TURN),
    "scaled and mirrored": lambda shape: copy(shape, scale=[-30, 30, 30]),
    "a little taller": lambda shape: copy(shape, scale=[1, 1.05, 1]),
    "reordered": lambda shape: copy(unwelded((shape[0], shape[1][::-1]))),
    "with a knob added": lambda shape: copy(together(shape, box(0.03))),
    "roughened": lambda shape: copy(
        (shape[0] + np.random.default_rng(0).normal(0, 0.001, shape[0].shape), shape[1])
    ),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_resembles_its_original(disguise):
    for shape in (TABLE, SNOWMAN, SWORD):
        assert resembles(signature(Scene(shape)), signature(DISGUISES[disguise](shape)))


def test_a_simplified_copy_resembles_its_original():
    smooth = ball(2000)[0] * (1, 2, 0.5), ball(2000)[1]
    assert resembles(signature(Scene(smooth)), signature(carve(Scene(smooth), 500).made))


def test_different_shapes_do_not():
    signatures = [signature(Scene(shape)) for shape in (TABLE, SNOWMAN, SWORD, box(), ball())]
    assert not any(resembles(*pair) for pair in itertools.combinations(signatures, 2))


@pytest.mark.parametrize("damaged", ["", "1:", "2:" + "A" * 144, "1:" + "é" * 144])
def test_what_is_no_signature_resembles_nothing(damaged):
    assert not resembles(damaged, damaged)


@pytest.mark.corpus
def test_few_game_models_resemble_another(corpus):
    signatures = {name: signature(bundle) for name, bundle in corpus_models(corpus).items()}
    pairs = itertools.combinations(signatures, 2)
    assert [(a, b) for a, b in pairs if resembles(signatures[a], signatures[b])] == []
