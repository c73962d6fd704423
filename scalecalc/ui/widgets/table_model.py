"""An answer's table as Qt's model, and the painters of its cells and headings."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView

from scalecalc.answers.answer import Table
from scalecalc.scenario.change import Offer
from scalecalc.ui.theme import Theme
from scalecalc.ui.widgets.basic import elided, tooltip
from scalecalc.ui.widgets.ruler import Ruler, ruler

PADDING = 6
DEEPEST_TINT = 0.38  # the opacity at which text keeps its contrast in both themes
MENU_MARK = " ▾"

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


class TableModel(QAbstractTableModel):
    """Rows' offers make a last column of links."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = Table((), ())

    def set_table(self, table: Table) -> bool:
        """Returns whether its shape has changed."""
        reshaped = _shape(table) != _shape(self.table)
        if reshaped:
            self.beginResetModel()
        self.table = table
        if reshaped:
            self.endResetModel()
        return reshaped

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return _shape(self.table)[1]

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        line, place = index.row(), index.column()
        if role == _TOOLTIP:  # the whole text, in case it is cut short
            offer = self.offer(line, place)
            return tooltip(offer.label if offer else text_at(self.table, line, place))
        return text_at(self.table, line, place) if role == _DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            text = self.table.rows[section][0]
        else:
            text = self.table.header[section] if section < len(self.table.header) else ""
            text += MENU_MARK if self.menu(section) else ""
        return text if role == _DISPLAY else tooltip(text.removesuffix(MENU_MARK))

    def offer(self, line: int, place: int) -> Offer | None:
        if place == len(self.table.header):
            return self.table.offers[line]
        return self.table.cell_offer(line, place) if self.table.cell_offer else None

    def menu(self, place: int) -> tuple[Offer, ...]:
        menus = self.table.column_offers
        return menus[place] if 0 <= place < len(menus) else ()


def paint_column(
    painter: QPainter, area: QRect, table: Table, lines: range, place: int, theme: Theme
) -> None:
    """Some of its cells, which fill `area`."""
    texts, is_link = [text_at(table, line, place) for line in lines], place == len(table.header)
    if table.tints and not is_link:
        _tint(painter, area, [table.tints[line][place] for line in lines], theme)
    measure = ruler(theme, kerned=not "".join(texts).isascii())
    painter.setPen(theme["run" if is_link else "plain"])
    _write(painter, area, texts, place < table.text_columns, measure, theme.px(PADDING))


class ColumnHeadings(QHeaderView):
    """Each in its own colour, which a style sheet would override."""

    def __init__(self, model: TableModel, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model, self._theme = model, theme

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        table, theme = self._model.table, self._theme
        colour = table.colours[place] if place < len(table.colours) else "plain"
        painter.fillRect(rect, theme["panel"])
        measure = ruler(theme, bold=colour != "plain")
        painter.setPen(theme["muted" if colour == "plain" else colour])
        text = self._model.headerData(place, Qt.Orientation.Horizontal)
        _write(painter, rect, [text], place < table.text_columns, measure, theme.px(PADDING))


def text_at(table: Table, line: int, place: int) -> str:
    if place < len(table.header):
        return table.rows[line][place]
    offer = table.offers[line]
    return offer.label if offer else ""


def looks(table: Table) -> list[Sequence[object]]:
    """For each column, all that shows of each of its cells."""
    columns: list[Sequence[object]] = [*zip(*table.rows, strict=True)]
    for place, tints in enumerate(zip(*table.tints, strict=True)):
        columns[place] = [*zip(columns[place], tints, strict=True)]
    if table.offers:
        columns.append([offer and offer.label for offer in table.offers])
    return columns


def _shape(table: Table) -> tuple[int, int, int]:
    return len(table.rows), len(table.header) + (1 if table.offers else 0), len(table.header)


def _tint(painter: QPainter, area: QRect, tints: list[float | None], theme: Theme) -> None:
    colour, pitch = QColor(theme["optimal"]), area.height() // len(tints)
    for line, tint in enumerate(tints):
        if tint:
            colour.setAlphaF(DEEPEST_TINT * min(max(tint, 0), 1))
            painter.fillRect(area.left(), area.top() + line * pitch, area.width(), pitch, colour)


def _write(
    painter: QPainter, area: QRect, texts: list[str], is_text: bool, measure: Ruler, padding: int
) -> None:
    """One under another: text to the left, and figures to the right."""
    left, room = area.left() + padding, area.width() - 2 * padding
    pitch = area.height() // len(texts)
    baseline = area.top() + measure.baseline_in(pitch)
    painter.setFont(measure.font)
    for line, whole in enumerate(texts):
        text = whole if measure.width(whole) <= room else elided(whole, measure.metrics, room)
        x = left if is_text else left + room - measure.width(text)
        painter.drawText(QPoint(x, baseline + line * pitch), text)
