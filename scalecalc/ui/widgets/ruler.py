"""Measures text in which the figures keep changing."""

from functools import lru_cache
from string import digits

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics

from scalecalc.ui.theme import TEXT_PIXELS, Theme

REMEMBERED = 128


class Ruler:
    """It takes each digit for the widest, so most edits need no measuring and move nothing."""

    def __init__(self, theme: Theme, pixels: float, bold: bool) -> None:
        self.font = theme.font(pixels, bold)
        self.metrics = QFontMetrics(self.font)
        # Markup rounds each line up.
        self.line_height = max(self.metrics.lineSpacing(), self.metrics.height()) + 1
        self._widened = str.maketrans(digits, max(digits, key=self.metrics.horizontalAdvance) * 10)
        self._width = lru_cache(REMEMBERED)(self.metrics.horizontalAdvance)
        self._lines = lru_cache(REMEMBERED)(self._count_lines)

    def width(self, text: str) -> int:
        return self._width(text.translate(self._widened))

    def height(self, text: str, width: int) -> int:
        """When it is wrapped."""
        return self._lines(text.translate(self._widened), width) * self.line_height

    def _count_lines(self, text: str, width: int) -> int:
        box = self.metrics.boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text)
        return round(box.height() / self.metrics.lineSpacing())


@lru_cache(maxsize=64)
def ruler(theme: Theme, pixels: float = TEXT_PIXELS, bold: bool = False) -> Ruler:
    return Ruler(theme, pixels, bold)
