"""Measures text in which the figures keep changing."""

import math
from functools import cached_property, lru_cache

from msgspec import Struct
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF, QTextLayout

from scalecalc.ui.theme import TEXT_PIXELS, Theme

REMEMBERED = 128
_DIGITS = b"0123456789"


class Wrapped(Struct, frozen=True):
    height: int
    last_line: int  # its top
    end: int  # of that line, from the left


class Ruler:
    """Digits of one width count as one, so in most fonts few edits need any measuring."""

    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetrics(font)
        self._width = lru_cache(REMEMBERED)(self._measure)
        self._wrapped = lru_cache(REMEMBERED)(self._wrap)

    @cached_property
    def pitch(self) -> int:
        """From line to line."""
        return math.ceil(QFontMetricsF(self.font).lineSpacing())

    @cached_property
    def _alike(self) -> bytes:
        """Asking loads the font, so this waits until a size is used."""
        widths = [*map(QFontMetricsF(self.font).horizontalAdvance, _DIGITS.decode())]
        return bytes.maketrans(_DIGITS, bytes(_DIGITS[widths.index(each)] for each in widths))

    def width(self, text: str) -> int:
        return self._width(self._shape(text))

    def baseline_in(self, height: int) -> int:
        """Of a line that is centred in this height."""
        return (height - self.metrics.height() + 1) // 2 + self.metrics.ascent()

    def wrapped(self, text: str, width: int) -> Wrapped:
        return self._wrapped(self._shape(text), width)

    def _shape(self, text: str) -> bytes:
        """Bytes translate several times faster than text."""
        return text.encode(errors="replace").translate(self._alike)

    def _measure(self, text: bytes) -> int:
        """To cache Qt's own method would make PySide load all its signatures."""
        return self.metrics.horizontalAdvance(text.decode())

    def _wrap(self, text: bytes, width: int) -> Wrapped:
        layout = QTextLayout(text.decode().replace("\n", "\N{LINE SEPARATOR}"), self.font)
        layout.beginLayout()
        wrapped = Wrapped(0, 0, 0)
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            height = max(self.pitch, math.ceil(line.height()))  # another script may be taller
            top = wrapped.height
            wrapped = Wrapped(top + height, top, math.ceil(line.naturalTextWidth()))
        layout.endLayout()
        return wrapped


@lru_cache(maxsize=64)
def ruler(
    theme: Theme, pixels: float = TEXT_PIXELS, bold: bool = False, kerned: bool = True
) -> Ruler:
    return Ruler(theme.font(pixels, bold, kerned))
