"""What this machine's fonts can draw. The renderer itself is asked, since it picks the fonts."""

import logging
import re
from collections.abc import Iterable

from distbn.errors import listing
from distbn.model.drawing import FONT, quoted, rendered

_OUTLINE = re.compile(r'stroke[:=]"?rgb\(([\d.]+)%, ?([\d.]+)%, ?([\d.]+)%\)')

_log = logging.getLogger("distbn")


def warn_of_fonts(texts: Iterable[str], font: str) -> None:
    """For a file that holds the shapes of its letters."""
    if font != FONT and not is_installed(font):
        _log.warning(
            f"This machine has no font {font!r}, so another is used. Install it, or choose another "
            "--font."
        )
    if lacking := characters_without_font("".join(texts), font):
        names = [f"{each} (U+{ord(each):04X})" for each in lacking]
        _log.warning(
            f"No font on this machine has these characters, so they are drawn as boxes: "
            f"{listing(names)}. Export as .svg, which keeps them as text; or install a font that "
            "has them, such as one of Noto; or replace them with --labels."
        )


def characters_without_font(text: str, font: str) -> list[str]:
    """Letters are filled, but the box that stands for a missing one is stroked.

    Each character is drawn in the colour that its code point spells, which the stroke then names.
    """
    characters = [each for each in dict.fromkeys(text) if not each.isspace()]
    nodes = (f'[label={quoted(each)} fontcolor="#{ord(each):06x}"]' for each in characters)
    stroked = {
        int.from_bytes(bytes(round(2.55 * float(share)) for share in colour))
        for colour in _OUTLINE.findall(_shapes(nodes, font))
    }
    return [each for each in characters if ord(each) in stroked]


def is_installed(font: str) -> bool:
    """If so, the font that is named after it makes no difference."""
    one, other = (_shapes(["[label=Wig1]"], f"{font},{then}") for then in ("serif", "monospace"))
    return re.findall(r' d="[^"]*"', one) == re.findall(r' d="[^"]*"', other)


def _shapes(nodes: Iterable[str], font: str) -> str:
    body = " ".join(f"{number} {style}" for number, style in enumerate(nodes))
    source = f"digraph {{ layout=osage node [shape=plain fontname={quoted(font)}] {body} }}"
    return rendered(source, "svg:cairo").decode()
