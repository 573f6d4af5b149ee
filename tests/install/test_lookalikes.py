from support.gltf_files import write_model
from support.world import World


def flags(world):
    return {
        model["model"]: model["lookalike"] for model in world.cli("status", "--json").json["models"]
    }


def test_a_lookalike_is_flagged_by_build_and_then_by_status(tmp_path):
    world = World(tmp_path).add("barrel", triangles=200).installed()
    world.add("keg", triangles=200, colour=(0, 0, 255)).add("row", triangles=200, copies=4)
    warnings = [(name, text) for name, step, text, _ in world.build().warnings if step == 14]
    assert [name for name, _ in warnings] == ["keg"]
    assert "replaces: {model: barrel}" in warnings[0][1]
    assert flags(world) == {"barrel": None, "keg": warnings[0][1], "row": None}
    assert "closely resembles the installed barrel" in world.cli("status").out

    world.policy["models"]["keg"]["replaces"] = {"model": "barrel"}
    assert flags(world.save())["keg"] is None


def test_a_legacy_model_counts_but_not_against_itself(tmp_path):
    world = World(tmp_path).add("keg", triangles=200)
    write_model(tmp_path / "game/models/old.glb", 200)
    world.cli("adopt")
    world.add("old", "game/models/old.glb", triangles=200).build()
    assert "replaces: {file: game/models/old.glb}" in flags(world)["keg"]
    assert flags(world)["old"] is None


def test_the_install_that_takes_a_lookalike_in_says_so(tmp_path):
    world = World(tmp_path).add("barrel", triangles=200).installed()
    ran = world.add("keg", triangles=200, colour=(0, 0, 255)).sealed().cli("install")
    assert ran.code == 0 and "warning keg: step 14 compare: it claims to replace nothing" in ran.out
    assert "warning" not in world.cli("install").out
