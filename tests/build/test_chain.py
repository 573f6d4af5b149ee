"""A model's stale steps as one job."""

import pytest
import trimesh
from PIL import Image
from support.gltf_files import glb
from support.world import InlineExecutor, World

from stepseal.pipeline.reviews import Sheets


@pytest.fixture
def jobs(monkeypatch):
    """The steps of each job. A step that went by itself is a plain number."""
    sent, plain, depth = [], (InlineExecutor.run, InlineExecutor.run_chain), []

    def run(self, request):
        (sent[-1] if depth else sent).append(request.step)
        return plain[0](self, request)

    def run_chain(self, chain):
        sent.append([])
        depth.append(1)
        try:
            return plain[1](self, chain)
        finally:
            depth.pop()

    monkeypatch.setattr(InlineExecutor, "run", run)
    monkeypatch.setattr(InlineExecutor, "run_chain", run_chain)
    return sent


def project(root):
    return World(root).add("barrel").add_pack("dungeon", ["wall"])


def test_a_new_model_is_one_job_with_the_records_of_single_steps(tmp_path, jobs):
    chained, single = project(tmp_path / "a"), project(tmp_path / "b")
    assert chained.build().failed == []
    assert jobs == [[1, 2, 3, 5, 7, 6, 8, 9, 10, 11, 12, 13, 15]] * 2
    assert single.build(before_step=lambda request: None).failed == []
    assert chained.snapshot() == single.snapshot()


def test_so_is_one_that_holds_its_own_texture(tmp_path, jobs):
    world, image = World(tmp_path).add("barrel"), Image.new("RGB", (4, 4), "red")
    mesh = trimesh.creation.box()
    mesh.visual = trimesh.visual.TextureVisuals(mesh.vertices[:, :2], image=image)
    world.write("art/barrel.glb", mesh.export(file_type="glb"))
    assert world.build().failed == [] and len(jobs) == 1


def test_a_job_holds_only_what_is_stale(tmp_path, jobs):
    world = World(tmp_path).add("barrel").sealed()
    world.policy["classes"]["prop"]["triangles"]["cap"] = 9999
    jobs.clear()
    ran = world.save().build().ran
    assert jobs[0] == [9] and ran[0] == ("barrel", 9)
    world.write("art/barrel.glb", glb(48))
    jobs.clear()
    assert world.build().failed == []
    assert jobs == [[1, 2, 3, 5, 7, 6, 8, 9, 10, 11, 12, 13, 15]]


def test_a_wrong_forecast_is_not_recorded(tmp_path, jobs, monkeypatch):
    right, wrong = project(tmp_path / "a"), project(tmp_path / "b")
    right.build()
    plain = Sheets.options_from

    def mistaken(self, record):
        is_forecast = record.steps and "digest" not in record.steps[2]
        return plain(self, record) | ({"warnings": ["a guess"]} if is_forecast else {})

    monkeypatch.setattr(Sheets, "options_from", mistaken)
    jobs.clear()
    wrong.build()
    assert [job[0] for job in jobs] == [1, 13] * 2
    assert wrong.snapshot() == right.snapshot()
