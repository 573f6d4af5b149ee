import pytest
from support.gltf_files import LFS_POINTER, glb, model
from support.import_jobs import (
    SUFFIXES,
    collider_on_mesh,
    corpus_models,
    fan,
    job,
    one_instance,
    single_root,
    warnings,
    with_clips,
    with_part,
)

from stepseal.engines import builtin, engine_version
from stepseal.engines.godot import godot4
from stepseal.engines.godot.forecast import find_arrived, forecast
from stepseal.gltf.bundle import Bundle
from stepseal.policy.sections.engine import Engine
from stepseal.steps.godot_import import run, run_batch


def only_failure(outcome):
    (failure,) = outcome.failures
    return failure


def primitive(draft):
    return draft.document["meshes"][0]["primitives"][0]


@pytest.mark.parametrize("name", ["a.glb", "é b.gltf"])
def test_an_ordinary_model_passes_with_no_program(name, tmp_path):
    draft = model(20, texture="T/a b.png", skinned=True, copies=3, sockets=["hand.r"])
    (outcome,) = run_batch([job(draft.bundle(name), "hand.r", "Top")], Engine(), tmp_path)
    assert (outcome.failures, warnings(outcome), outcome.outside) == ([], [], {})
    sockets = {"hand.r": "hand_r", "Top": "Top"}
    assert (outcome.numbers["triangles"], outcome.numbers["sockets"]) == (60, sockets)
    assert outcome.numbers["scene"]["clips"] == ["Wave"]
    assert engine_version(Engine(), tmp_path) is None


def test_a_job_for_godot_is_never_passed_by_builtin():
    with pytest.raises(ValueError, match="run_batch"):
        run(job(model(), engine="godot"))


def test_only_the_entry_is_counted():
    bundle = Bundle("a.glb", {"a.glb": glb(20), "a_lod1.glb": glb(10)})
    assert run(job(bundle)).numbers["triangles"] == 20


@pytest.mark.parametrize(
    ("name", "mesh", "triangles", "words"),
    [
        *SUFFIXES,
        ("Door$col.left", True, 36, "static collision"),
        ("Wall-occ", True, 36, "an occluder"),
        ("Wall-occonly", True, 12, "an occluder"),
    ],
)
def test_suffixes_warn_and_are_accounted_for(name, mesh, triangles, words):
    outcome = run(job(with_part(name, mesh=mesh, child="Inner")))
    assert (outcome.failures, outcome.numbers["triangles"]) == ([], triangles)
    assert [name in line and words in line for line in warnings(outcome)] == [True] * bool(words)


def test_a_suffix_counts_on_a_mesh_but_not_on_a_bone():
    draft = model(skinned=True)
    draft.document["nodes"][1]["name"] = "front_wheel"
    draft.document["meshes"][0]["name"] = "Hull-col"
    (warning,) = warnings(run(job(draft)))
    assert "the mesh Hull-col" in warning


def test_hundreds_of_suffixes_are_a_few_lines_that_hide_no_effect():
    lines = warnings(run(job(model(sockets=[*(f"a{n}-wheel" for n in range(200)), "b-noimp"]))))
    assert len(lines) == 10
    assert "b-noimp" in lines[-2] and lines[-1].startswith("192 more")


def test_a_socket_that_is_missing_or_that_godot_drops_fails():
    assert "no node is named hand" in only_failure(run(job(model(), "hand")))
    dropped = with_part("Guides-noimp", child="hand")
    assert "the socket hand" in only_failure(run(job(dropped, "hand")))


def test_a_model_that_godot_would_drop_whole_fails_but_a_collision_shape_does_not():
    assert "no mesh" in only_failure(run(job(model(name="Body-noimp"))))
    assert not run(job(model(name="Body-colonly"))).failures


@pytest.mark.parametrize(
    ("arrived", "found"),
    [
        (["Hand_R", "Hand_R2"], "Hand_R"),
        (["HandR"], "HandR"),
        (["hand_r 3"], "hand_r 3"),
        (["Hand_R2"], None),
        (["hand_r_2"], None),
        (["Hand_L", "Hand"], None),
    ],
)
def test_a_renamed_socket_is_found_and_another_node_is_never_taken_for_it(arrived, found):
    document = model(sockets=["Hand.R", "Hand.R2"]).document
    expected = forecast(document, godot4.ADAPTER.dialect)
    assert find_arrived(1, "Hand.R", expected, arrived) == found


@pytest.mark.parametrize(
    "name",
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_mesh_quantization", "ACME_new"],
)
def test_an_extension_that_godot_lacks_fails_only_when_it_is_required(name):
    optional, required = model(), model()
    optional.use(name)
    required.use(name, "KHR_texture_transform", required=True)
    assert not run(job(optional)).failures
    assert f"requires {name}; export it without" in only_failure(run(job(required)))


def test_draco_with_no_plain_copy_is_required_whatever_the_file_says():
    draft = model()
    primitive(draft)["extensions"] = {"KHR_draco_mesh_compression": {}}
    del draft.document["accessors"][0]["bufferView"]
    assert "requires KHR_draco" in only_failure(run(job(draft)))


def test_what_godot_loses_or_refuses_fails():
    assert "lose 4 copies" in only_failure(run(job(model(instances=5))))
    crowded, shapeless, imageless = model(), model(), model(texture="embedded")
    crowded.document["meshes"][0]["primitives"] *= 257
    del primitive(shapeless)["attributes"]["POSITION"]
    del imageless.document["textures"][0]["source"]
    assert "only 256 primitives" in only_failure(run(job(crowded)))
    assert "no positions" in only_failure(run(job(shapeless)))
    assert "no image" in only_failure(run(job(imageless)))


@pytest.mark.parametrize(("mode", "triangles"), [(1, 0), (4, 12), (5, 34)])
@pytest.mark.parametrize("indexed", [True, False])
def test_no_primitive_mode_is_held_against_the_model(mode, triangles, indexed):
    draft = model()
    primitive(draft)["mode"] = mode
    if not indexed:
        del primitive(draft)["indices"]
        corners = [(n, n % 2, n % 3) for n in range(36)]
        primitive(draft)["attributes"] = {"POSITION": draft.accessor(corners, bounds=True)}
    outcome = run(job(draft))
    assert (outcome.failures, outcome.numbers["triangles"]) == ([], triangles)


@pytest.mark.parametrize("corners", [[0, 1, 2, 3], [0, 1, 2, 3, 4, 5]])
def test_a_fan_fails_since_godot_refuses_or_misreads_it(corners):
    assert "triangle fans" in only_failure(run(job(fan(corners))))
    assert not run(job(fan(corners[:3]))).failures


def test_a_mesh_that_godot_would_not_draw_or_would_misplace_fails():
    assert "draws nothing of its mesh" in only_failure(run(job(collider_on_mesh())))
    assert "would draw it elsewhere" in only_failure(run(job(one_instance(5))))
    assert not run(job(one_instance(0))).failures


def test_a_socket_gets_its_true_name_or_is_refused_as_ambiguous():
    outcome = run(job(model(sockets=["hand.r", "hand_r"]), "hand.r", "hand_r"))
    assert outcome.numbers["sockets"] == {"hand.r": "hand_r", "hand_r": "hand_r2"}
    assert "gives the name hand_r to another node" in warnings(outcome)[0]
    assert run(job(model(name="Top", skinned=True), "Top")).numbers["sockets"] == {"Top": "Top_2"}
    assert run(job(single_root(), "Body")).numbers["sockets"] == {"Body": "."}
    assert "is ambiguous" in only_failure(run(job(model(sockets=["hand", "hand"]), "hand")))


def test_clips_and_materials_that_godot_renames_are_told_and_recorded():
    draft = with_clips("walk_loop", "run-cycle", "loop_jump", "a.b", material="leaf_alpha")
    outcome = run(job(draft))
    scene = outcome.numbers["scene"]
    assert (scene["clips"], scene["materials"]) == (["a_b", "loop_jump", "run", "walk"], ["leaf"])
    assert len(warnings(outcome)) == 4 and "make it transparent" in warnings(outcome)[0]


def test_names_cameras_and_mixed_modes_that_trip_trimesh_are_not_held_against_the_model():
    draft = with_part("world", child="world")
    draft.document["nodes"][-1]["camera"] = draft.add("cameras", {"type": "perspective"})
    first = primitive(draft)
    draft.document["meshes"][0]["primitives"] += [first | {"mode": 1}, first, first | {"mode": 5}]
    outcome = run(job(draft))
    assert (outcome.failures, warnings(outcome)) == ([], [])
    assert outcome.numbers["triangles"] == 3 * (12 + 12 + 34)


def test_a_file_that_only_trimesh_cannot_load_passes_with_a_warning(monkeypatch):
    monkeypatch.setattr("trimesh.exchange.gltf.load_gltf", lambda *_, **__: 1 / 0)
    outcome = run(job(model()))
    assert not outcome.failures and "only Godot's known rules" in warnings(outcome)[0]


def test_a_miscount_of_ours_is_caught_by_the_other_importer(monkeypatch):
    count = builtin.count_triangles
    monkeypatch.setattr(builtin, "count_triangles", lambda doc: count(doc)._replace(drawn=11))
    assert "finds 12 triangles where the file declares 11" in only_failure(run(job(model())))


@pytest.mark.parametrize("data", [b"", glb()[:200], LFS_POINTER, b'{"scenes": [{"nodes": [3]}]}'])
def test_a_broken_file_is_one_line(data):
    assert ";" in only_failure(run(job(Bundle("a.glb", {"a.glb": data}))))


def test_bad_indices_fail_although_trimesh_accepts_them():
    draft = model()
    primitive(draft)["indices"] = draft.accessor([0, 1, 99], "u2")
    assert "vertex 99" in only_failure(run(job(draft)))


@pytest.mark.corpus
def test_every_game_model_passes(corpus):
    results = [(run(each), drawn) for each, drawn in corpus_models(corpus)]
    assert len(results) == 40
    for outcome, drawn in results:
        assert (outcome.failures, warnings(outcome), outcome.numbers["triangles"]) == (
            [],
            [],
            drawn,
        )


@pytest.mark.corpus
def test_a_corner_model_fails_only_for_what_godot_cannot_import(corpus):
    refused = set()
    for each, drawn in corpus_models(corpus, game=False):
        name, outcome = each.bundle.entry.rpartition("/")[2].partition(".")[0], run(each)
        if outcome.failures:
            refused.add(name)
        else:
            assert outcome.numbers["triangles"] == drawn, name
    compressed = {"BoxDraco", "draco-enemy", "BoxMeshopt", "DenseSphere", "meshopt-soldier"}
    quantized = {"quantized-blaster", "meshopt-fallback-statue"}
    fans = {"Mesh_PrimitiveMode_12"}
    assert refused == compressed | quantized | fans | {"instanced-columns", "Compatibility_05"}
