"""Where a model's pictures are kept. The subject is in the name, so an old one can't mislead."""

from stepseal.records.record import Record
from stepseal.storage.paths import CACHE_FOLDER

PICTURE_OF_STEP = {13: "sheet.png", 14: "compare.png"}
THUMBNAIL = "thumb.png"


def pictures_folder(model: str) -> str:
    return f"{CACHE_FOLDER}/sheets/{model}"


def named_picture(model: str, subject: str, name: str) -> str:
    return f"{pictures_folder(model)}/{subject[:12]}.{name}"


def picture_path(record: Record, step: int) -> str:
    """From the project's root."""
    return named_picture(record.model, record.subject, PICTURE_OF_STEP[step])
