"""Colours, type and zoom. Colour is never the only cue: marks differ in shape and carry labels."""

import re
import sys
from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from scalecalc.bundled import folder

# Blue, bluish green, vermilion and reddish purple stay apart in each kind of colour blindness.
# fmt: off
COLOURS = {  # light, dark
    "page":     ("#ffffff", "#17191e"),
    "panel":    ("#f4f5f7", "#20232a"),
    "selected": ("#e7eefc", "#26324d"),
    "grid":     ("#e8eaee", "#2b2f37"),
    "border":   ("#cfd4dc", "#424855"),
    "faint":    ("#99a0ad", "#6d7584"),
    "muted":    ("#5f6879", "#a0a8b7"),
    "plain":    ("#1b2130", "#e9ecf2"),
    "run":      ("#2160e4", "#6ea3ff"),
    "optimal":  ("#00805c", "#3fd1a0"),
    "alert":    ("#b85400", "#ffa94d"),
    "pinned":   ("#a84a88", "#e39ac8"),
    "series1":  ("#a84a88", "#e39ac8"),
    "series2":  ("#b07800", "#f0c24b"),
    "series3":  ("#0083a3", "#5fcbe8"),
    "series4":  ("#7150c9", "#b59cff"),
    "series5":  ("#c2452d", "#ff9078"),
    "series6":  ("#62801a", "#b3d35c"),
    "series7":  ("#86573a", "#d1a585"),
    "series8":  ("#44546e", "#b5c2d9"),
    "error":    ("#c4281c", "#ff8a80"),
}
_PALETTE = {
    "page": ("Window", "Base", "Button"),
    "panel": ("AlternateBase", "ToolTipBase"),
    "plain": ("WindowText", "Text", "ButtonText", "HighlightedText", "ToolTipText"),
    "selected": ("Highlight",),
    "faint": ("PlaceholderText",),
    "run": ("Link", "Accent"),
}
# fmt: on

TEXT_PIXELS = 13


class Theme:
    def __init__(self, dark: bool = False, zoom: float = 1.0) -> None:
        self.dark, self.zoom = dark, zoom
        self._colours = {name: QColor(pair[dark]) for name, pair in COLOURS.items()}

    def __getitem__(self, name: str) -> QColor:
        return self._colours[name]

    def px(self, pixels: float) -> int:
        return round(pixels * self.zoom)

    def font(self, pixels: float = TEXT_PIXELS, bold: bool = False, kerned: bool = True) -> QFont:
        """Figures are quicker to set without kerning. Names need it, for scripts such as Arabic."""
        font = QFont(QApplication.font())
        font.setPixelSize(self.px(pixels))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        if not kerned:
            font.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
        return font

    def palette(self, text: str = "plain", background: str = "page") -> QPalette:
        palette = QPalette(self["page"])
        for colour, roles in _PALETTE.items():
            for role in roles:
                palette.setColor(QPalette.ColorRole[role], self[colour])
        palette.setColor(QPalette.ColorRole.WindowText, self[text])
        palette.setColor(QPalette.ColorRole.Window, self[background])
        return palette

    def style_sheet(self) -> str:
        sheet = (folder() / "style.qss").read_text(encoding="utf-8")
        colours = {name: colour.name() for name, colour in self._colours.items()}
        sheet = re.sub(r"(\d+)px", lambda size: f"{self.px(int(size[1]))}px", sheet)
        return Template(sheet).substitute(colours, icons=folder("icons").as_posix())

    def install(self) -> None:
        font = self.font()
        if sys.platform == "linux" and QFontDatabase.hasFamily("Inter"):
            font.setFamily("Inter")
        QApplication.setFont(font)
        QApplication.setPalette(self.palette())


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(folder("icons") / f"{name}.svg"))
