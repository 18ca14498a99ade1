"""Finds fonts for the letters that matplotlib's own lacks, such as Chinese ones."""

import sys
from functools import cache

from matplotlib import font_manager

BASE_FONT = "DejaVu Sans"


@cache
def installed_fonts() -> list[str]:
    """Asks the system, as matplotlib's list misses what was installed after its first run."""
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Bold" in path, "Serif" in path, path))


def has_letter(path: str, letter: str) -> bool:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):
        return False
    return bool(font.scalable and font.get_char_index(ord(letter)))


class Fonts:
    """The families that the texts so far need, the first choice first."""

    def __init__(self) -> None:
        self.paths = {BASE_FONT: str(font_manager.findfont(BASE_FONT))}

    def legible(self, text: str) -> str:
        """Spells out what no font can draw."""
        return "".join(letter if letter.isprintable() and self.find(letter) else ascii(letter)[1:-1]
                       for letter in text)

    def find(self, letter: str) -> bool:
        if any(has_letter(path, letter) for path in self.paths.values()):
            return True
        path = next((path for path in installed_fonts() if has_letter(path, letter)), None)
        if path is None:
            warn_of_missing_font()
            return False
        font_manager.fontManager.addfont(path)
        self.paths[font_manager.get_font(path).family_name] = path
        return True


@cache
def warn_of_missing_font() -> None:
    print("warning: no installed font has some letters of these names, so the figures give their codes; "
          "install one that has, such as fonts-wqy-microhei for Chinese", file=sys.stderr)
