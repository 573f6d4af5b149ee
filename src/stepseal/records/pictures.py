"""Where a model's pictures are kept. The subject is in the name, so an old one can't mislead."""

from stepseal.storage.paths import CACHE_FOLDER

THUMBNAIL = "thumb.png"


def pictures_folder(model: str) -> str:
    return f"{CACHE_FOLDER}/sheets/{model}"


def named_picture(model: str, subject: str, name: str) -> str:
    """From the project's root."""
    return f"{pictures_folder(model)}/{subject[:12]}.{name}"
