"""A theme's pens, tints and lettering, each made once."""

from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPen, QStaticText

from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import elided
from scalecalc.ui.widgets.ruler import ruler

LABEL_PIXELS = 11.5
DASH, DASH_GAP = 5, 4


class Inks:
    """`density` is the screen's pixels to one of ours. Paper and exports have none."""

    def __init__(self, theme: Theme, density: float | None = None) -> None:
        self.theme, self.density = theme, density
        self._rulers = {bold: ruler(theme, LABEL_PIXELS, bold) for bold in (False, True)}
        self.fonts = {bold: each.font for bold, each in self._rulers.items()}
        self.line_height = round(QFontMetricsF(self.fonts[False]).height())
        self.fitted = lru_cache(maxsize=256)(self._fitted)
        self.glyphs = lru_cache(maxsize=256)(self._glyphs)
        self.pen, self.hairline = cache(self._pen), cache(self._hairline)
        self.tint = cache(self._tint)

    def width(self, text: str, bold: bool = False) -> int:
        return self._rulers[bold].width(text) + 2

    def _fitted(self, text: str, room: float, bold: bool = False) -> tuple[str, int]:
        """The text on one line, less its middle if it is wider than `room`, and its width."""
        line = " ".join(text.split())
        if self._rulers[bold].width(line) >= room:
            line = elided(line, self._rulers[bold].metrics, int(room))
        return line, self.width(line, bold)

    def _glyphs(self, text: str, bold: bool) -> QStaticText:
        """Text that keeps its layout, for as long as it is drawn in one font."""
        glyphs = QStaticText(text)
        glyphs.setTextFormat(Qt.TextFormat.PlainText)
        return glyphs

    def _pen(self, colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
        pen = QPen(self.theme[colour], width * self.theme.zoom)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashed:
            pen.setDashPattern([DASH, DASH_GAP])
        return pen

    def _hairline(self, colour: str, dashed: bool) -> QPen:
        """A pen one screen pixel wide."""
        pen = QPen(self.theme[colour], 0)
        if dashed:
            scale = self.theme.zoom * (self.density or 1)
            pen.setDashPattern([DASH * scale, DASH_GAP * scale])
        return pen

    def _tint(self, colour: str, opacity: float) -> QColor:
        tint = QColor(self.theme[colour])
        tint.setAlphaF(opacity)
        return tint
