"""The `camp` check: films the camp, and requires that the film shows every installed model.

docs/camp.md says how the film then gives the samples step 17.
"""

import tempfile
from pathlib import Path

from stepseal.workload import require
from tasks.labs import campaign
from tasks.labs.project import GAME, ROOT, Project

FILM = ROOT / ".stepseal" / "camp.webp"


def film(project: Project, path: Path) -> int:
    """Returns how many models it shows."""
    report = campaign.run(project, "camp/film", window=True)
    installed = {manifest.parent.name for manifest in project.game.glob("models/*/*.manifest.json")}
    missed = sorted(installed - set(report.results["shown"]))
    require(not missed, f"the film misses {', '.join(missed)}; see game/camp/layout.gd")
    path.parent.mkdir(exist_ok=True)
    campaign.save_pictures(path, [report.pictures[name] for name in report.results["frames"]], 640)
    return len(installed)


def main() -> None:
    FILM.unlink(missing_ok=True)  # so that a failure leaves no film of other bytes to be marked
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        project.update(GAME, models=True, native=False)
        count = film(project, FILM)
    print(f"CAMP_PASS, {count} models in {FILM.relative_to(ROOT).as_posix()}")


if __name__ == "__main__":
    main()
