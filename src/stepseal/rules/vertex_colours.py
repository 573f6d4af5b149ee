"""Black vertex colours, which multiply the material's own colour away."""

from collections.abc import Iterator

from stepseal.rules.subject import Part, Subject, names

_BLACK = 0.002  # linear


def find(subject: Subject) -> Iterator[str]:
    def is_black(part: Part) -> bool:
        has_colours = "COLOR_0" in part.entry["attributes"]
        return has_colours and subject.data(part).floats("COLOR_0")[:, :3].max() < _BLACK

    # One black part of a model that is painted by vertex is no fault. A hidden texture is.
    textured = [
        part for paint in subject.paints if "colour" in paint.slots() for part in paint.parts
    ]
    black = subject.parts if all(map(is_black, subject.parts)) else filter(is_black, textured)
    if parts := list(black):
        yield (
            f"{names(parts)}: the vertex colours are all black, so it is drawn black; in Blender, "
            "remove the Color Attribute, or leave it out of the export"
        )
