"""Fonts for names in any script."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_PLACEHOLDER_FONT = "Last Resort"  # it has a box for every character


@contextmanager
def fonts_for(figure: Figure) -> Iterator[None]:
    """Back the figure's font with installed ones that have its other characters, or warn that none has."""
    for axes in figure.axes:
        axes.get_xticklabels()  # ticks get their text only when asked for it
        axes.get_yticklabels()
    written = "".join(text.get_text() for text in figure.findobj(Text))
    usual = _characters(font_manager.findfont(font_manager.FontProperties()))
    missing = {letter for letter in written if letter.isprintable() and ord(letter) not in usual}
    if missing:
        families, missing = _families_with(missing)
        for text in figure.findobj(Text):
            text.set_fontfamily([*text.get_fontfamily(), *families])
    if missing:
        warnings.warn(
            f"no installed font has {''.join(sorted(missing)[:10])!r}, so the figure shows boxes. "
            "Install one that has, such as Noto Sans CJK for Chinese, Japanese and Korean.",
            stacklevel=1,
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _families_with(letters: set[str]) -> tuple[list[str], set[str]]:
    """Installed families that between them have the letters, and the letters that none has."""
    manager, families = font_manager.fontManager, []
    # Matplotlib's list of fonts is as old as its first run.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, NotImplementedError):
            manager.addfont(path)
    for font in sorted(manager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        if letters and font.style == "normal" and not font.name.startswith(_PLACEHOLDER_FONT):
            found = {letter for letter in letters if ord(letter) in _characters(font.fname)}
            if found:
                families.append(font.name)
                letters = letters - found
    return families, letters


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()
