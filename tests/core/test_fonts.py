import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from bayestom.report.canvas import canvas

RARE = "\U00030edd"  # a Chinese character that hardly any font has


def draw(path):
    with canvas(path, size=(1, 1)) as (_, axes):
        axes.set_yticks([0], [RARE])
    return axes.get_yticklabels()[0]


def test_a_name_gets_an_installed_font_or_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    own = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    with pytest.warns(UserWarning, match=f"no installed font has '{RARE}'"):
        draw(tmp_path / "boxes.png")

    font, names = FontBuilder(1000), [".notdef", "rare"]
    font.setupGlyphOrder(names)
    font.setupCharacterMap({ord(RARE): "rare"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    font.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Just Installed", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "new.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "new.ttf")])
    with warnings.catch_warnings(action="error"):
        assert draw(tmp_path / "name.png").get_fontfamily()[-1] == "Just Installed"
    assert (tmp_path / "name.png").read_bytes() != (tmp_path / "boxes.png").read_bytes()
