"""Step 13: draw the sheet that someone must read."""

from PIL import Image

from stepseal.gltf.asset import load
from stepseal.gltf.scene import surfaces
from stepseal.render import draw_sheet, png_bytes
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    sheet = draw_sheet(surfaces(load(job.bundle)), job.model)
    outcome = Outcome(
        numbers={"pixels": sheet.digest, "coverage": round(sheet.coverage, 6)},
        pictures={
            "sheet.png": png_bytes(sheet.image),
            "thumb.png": png_bytes(Image.fromarray(sheet.fitted).reduce(2)),
        },
    )
    if sheet.blank:
        outcome.failures.append(
            "the fitted day view is blank from every side; check the materials' alpha, that the "
            "triangles have an area, and that no stray part lies far from the rest"
        )
    return outcome
