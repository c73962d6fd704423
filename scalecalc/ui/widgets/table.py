"""The look and the column widths that every table shares."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView, QTableWidget, QTableWidgetItem

from scalecalc.ui.theme import Theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ROW_HEIGHT = 24


def make_plain(view: QTableView, theme: Theme) -> None:
    view.verticalHeader().hide()
    view.verticalHeader().setMinimumSectionSize(1)
    view.verticalHeader().setDefaultSectionSize(theme.px(ROW_HEIGHT))
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setMinimumSectionSize(1)
    view.horizontalHeader().setSectionsClickable(False)
    view.horizontalHeader().setFixedHeight(theme.px(ROW_HEIGHT))
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setTabKeyNavigation(False)
    view.setWordWrap(False)
    for part in (view, view.horizontalHeader()):
        part.setTextElideMode(Qt.TextElideMode.ElideMiddle)


def height_for(theme: Theme, rows: int) -> int:
    return (rows + 1) * theme.px(ROW_HEIGHT) + 2 * theme.px(1)


def put(
    view: QTableWidget, line: int, place: int, text: str, align: Qt.AlignmentFlag
) -> QTableWidgetItem:
    """Set a cell, or with `line` -1 a heading."""
    item = view.horizontalHeaderItem(place) if line < 0 else view.item(line, place)
    if item is None:
        item = QTableWidgetItem(text)
        item.setTextAlignment(align)
        if line < 0:
            view.setHorizontalHeaderItem(place, item)
        else:
            view.setItem(line, place, item)
    else:
        item.setText(text)
    return item


def share_width(view: QTableWidget, narrowest: int, keep: int | None = None) -> None:
    """Set the columns to their `shared_widths`. No column before `keep` may be hidden."""
    shown = [place for place in range(view.columnCount()) if not view.isColumnHidden(place)]
    slack = view.fontMetrics().averageCharWidth()  # for other figures of the same length
    needs = [
        max(view.sizeHintForColumn(place) + slack, view.horizontalHeader().sectionSizeHint(place))
        for place in shown
    ]
    widths = shared_widths(needs, view.viewport().width(), narrowest, keep)
    for place, width in zip(shown, widths, strict=True):
        view.setColumnWidth(place, width)


def shared_widths(needs: list[int], room: int, narrowest: int, keep: int | None) -> list[int]:
    """Each column gets what its text needs, and an equal share of the rest.

    With too little room the widest, which hold names, give way, down to `narrowest`.
    The column `keep` neither grows nor shrinks.
    """

    def capped(limit: int) -> list[int]:
        return [need if place == keep else min(need, limit) for place, need in enumerate(needs)]

    limits = range(min(max(needs), room), narrowest, -2)
    widths = next((each for each in map(capped, limits) if sum(each) <= room), capped(narrowest))
    growing = [place for place in range(len(needs)) if place != keep]
    share = max(room - sum(widths), 0) // max(len(growing), 1)
    for place in growing:
        widths[place] += share
    widths[-1] += max(room - sum(widths), 0)
    return widths


class Widths:
    """Tells when the columns must be measured again, which is too slow for every edit."""

    def __init__(self) -> None:
        self._present: list[int] = []
        self._measured: list[int] = []

    def outgrown_by(self, rows: Iterable[Sequence[str]]) -> bool:
        self._present = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        return any(now > then for now, then in zip(self._present, self._measured, strict=False))

    def note_measured(self) -> None:
        self._measured = self._present
