"""Small widgets and layout helpers. None of them reads a user's text as markup."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpacerItem,
    QVBoxLayout,
    QWidget,
)

from scalecalc.ui.theme import TEXT_PIXELS, Theme, icon
from scalecalc.ui.widgets.flow_layout import FlowLayout

STRETCH = None
Item = QWidget | QLayout | None


def row(*items: Item, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def flow(*items: Item, spacing: int = 6) -> QLayout:
    """A row that wraps. Put what must stay on one line, as a label and its field, in a `row`."""
    layout = FlowLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addItem(QSpacerItem(0, 0, QSizePolicy.Policy.Expanding))
        else:
            layout.addWidget(holding(item) if isinstance(item, QLayout) else item)
    return layout


def holding(layout: QLayout) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    return holder


def _filled(layout: QBoxLayout, items: Iterable[Item], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def rule() -> QWidget:
    """A thin line across."""
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def explain(widget: QWidget, text: str) -> None:
    if text != widget.accessibleDescription():
        widget.setToolTip(tooltip(text))
        widget.setAccessibleDescription(text)


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>" if text else ""


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet selects on."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def make_opaque(widget: QWidget) -> None:
    """So that nothing behind it is repainted with it."""
    widget.setAutoFillBackground(True)


def keep_room(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def show_if(widget: QWidget, condition: object) -> None:
    if widget.isHidden() == bool(condition):
        widget.setVisible(bool(condition))


def button(text: str, action: Callable[[], object], help: str = "", look: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("look", look)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    explain(made, help)
    return made


def menu_button(
    text: str, fill: Callable[[QMenu], object], help: str = "", look: str = ""
) -> QPushButton:
    made = button(text, lambda: None, help, look)
    made.setProperty("has_menu", True)
    made.setMenu(menu := live_menu(QMenu(made), fill))
    # The menu takes the pointer, so the button never hears that it has left.
    menu.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    return made


def live_menu(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """A menu that is filled each time that it opens."""

    def refill() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


class Label(QLabel):
    def __init__(
        self,
        theme: Theme,
        text: str = "",
        colour: str = "plain",
        pixels: float = TEXT_PIXELS,
        bold: bool = False,
    ) -> None:
        super().__init__()
        self._theme, self._colour = theme, ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(pixels, bold))
        self.set_colour(colour)
        self.setText(text)

    def set_colour(self, colour: str) -> None:
        if colour != self._colour:
            self._colour = colour
            self.setPalette(self._theme.palette(text=colour))


class Aside(QWidget):
    """One muted line that fills spare room, and is left out rather than cut short."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.label = Label(theme, "", "muted", 12)
        self.label.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def set_text(self, text: str) -> None:
        self.label.setText(text)
        show_if(self.label, self.label.fontMetrics().horizontalAdvance(text) < self.width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.label.resize(self.size())
        self.set_text(self.label.text())


class FoldButton(QPushButton):
    """Opens and closes a part of the window, and shows whether anything in there is switched on."""

    def __init__(self, theme: Theme, text: str, opens: str = "down") -> None:
        super().__init__(text)
        self._opens = opens
        self.setProperty("look", "fold")
        self.setCheckable(True)
        self.setIconSize(QSize(theme.px(12), theme.px(12)))
        self.toggled.connect(self._turn)
        self._turn(False)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())  # a long title must not widen a narrow window

    def set_in_use(self, in_use: bool) -> None:
        restyle(self, "in_use", in_use)

    def _turn(self, is_open: bool) -> None:
        self.setIcon(icon(self._opens if is_open else "right"))


def elided(text: str, metrics: QFontMetrics, width: int) -> str:
    """For users' names, which may be of any length."""
    return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)


def enclosing_page(widget: QWidget) -> QScrollArea | None:
    """The outermost scrolling area that holds `widget`: its tab, or the sidebar."""
    if (parent := widget.parentWidget()) is None:
        return None
    return enclosing_page(parent) or (parent if isinstance(parent, QScrollArea) else None)


def order_focus(container: QWidget) -> None:
    """Make Tab follow the layout, whatever the order in which widgets were built."""
    stops = (w for w in _in_reading_order(container) if w.focusPolicy() & Qt.FocusPolicy.TabFocus)
    for before, after in pairwise(stops):
        QWidget.setTabOrder(before, after)


def _in_reading_order(item: QWidget | QLayout) -> Iterator[QWidget]:
    if isinstance(item, QLayout):
        for index in range(item.count()):
            if (entry := item.itemAt(index)) and (inner := entry.widget() or entry.layout()):
                yield from _in_reading_order(inner)
        return
    yield item
    if content := (item.widget() if isinstance(item, QScrollArea) else item.layout()):
        yield from _in_reading_order(content)
    else:
        yield from (w for w in item.findChildren(QWidget) if isinstance(w, QLabel | QPushButton))
    if follower := item.property("follower"):  # it belongs here, though no layout holds it
        yield from _in_reading_order(follower)
