"""Shows an answer's table: tinted cells, links, and headings with menus."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QMenu, QTableView

from scalecalc.answers.answer import Table
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.widgets.basic import Label, no_mnemonic
from scalecalc.ui.widgets.ruler import ruler
from scalecalc.ui.widgets.table import (
    LEFT,
    ROW_HEIGHT,
    Widths,
    height_for,
    make_plain,
    shared_widths,
)
from scalecalc.ui.widgets.table_model import (
    PADDING,
    ColumnHeadings,
    TableModel,
    looks,
    paint_column,
)

MOST_ROWS_IN_VIEW = 14
NARROWEST_NAME = 96


class TableView(QTableView):
    """A click or Enter takes a cell's offer. Alt+Down opens its column's menu."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._theme = workspace.document, workspace.theme
        self._model, self._widths = TableModel(self), Widths()
        self._headings = ColumnHeadings(self._model, self._theme)
        self.setModel(self._model)
        self.setHorizontalHeader(self._headings)
        make_plain(self, self._theme)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCornerButtonEnabled(False)
        self._corner = Label(self._theme, "", "muted")  # the heading of the rows' headings
        self._corner.setParent(self)
        self._corner.setIndent(self._theme.px(PADDING))
        self.setMouseTracking(True)
        self.verticalHeader().setDefaultAlignment(LEFT)
        self._headings.setSectionsClickable(True)
        self._headings.sectionClicked.connect(self._open_menu)
        self.clicked.connect(self._follow)
        self.entered.connect(self._point_at)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table) -> None:
        before, reshaped = self.table, self._model.set_table(table)
        retitled = _headings(table) != _headings(before)
        if self._widths.outgrown_by(table.rows) or reshaped or retitled:
            self._fit()
        if retitled:
            self.setAccessibleName(table.title)
            self._headings.viewport().update()
        if not reshaped:
            self._repaint_changes(before)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._follow(self.currentIndex())
        elif event.key() == Qt.Key.Key_Down and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._open_menu(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own would call back into Python several times for each cell."""
        with QPainter(self.viewport()) as painter:
            painter.fillRect(exposed := event.rect(), self._theme["page"])
            region, every_line = event.region(), range(len(self.table.rows))
            for place in self._places_in(exposed):
                if part := (region & self._rect_of(every_line, place)).boundingRect():
                    lines = self._lines_in(part)
                    area = self._rect_of(lines, place)
                    paint_column(painter, area, self.table, lines, place, self._theme)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(self._theme["muted"])
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def _lines_in(self, area: QRect) -> range:
        return _between(self.rowAt(area.top()), self.rowAt(area.bottom()), self._model.rowCount())

    def _places_in(self, area: QRect) -> range:
        first, last = self.columnAt(area.left()), self.columnAt(area.right())
        return _between(first, last, self._model.columnCount())

    def _rect_of(self, lines: range, place: int) -> QRect:
        left, top = self.columnViewportPosition(place), self.rowViewportPosition(lines.start)
        return QRect(left, top, self.columnWidth(place), len(lines) * self._theme.px(ROW_HEIGHT))

    def _repaint_changes(self, before: Table) -> None:
        for place, (old, new) in enumerate(zip(looks(before), looks(self.table), strict=True)):
            if old != new:
                changed = [line for line, look in enumerate(new) if look != old[line]]
                self.viewport().update(self._rect_of(range(changed[0], changed[-1] + 1), place))
        if self.verticalHeader().isVisible():
            self.verticalHeader().viewport().update()

    def _fit(self) -> None:
        """A table too wide for the window keeps its first column in view, as the rows' headings."""
        theme, table = self._theme, self.table
        self._widths.note_measured()
        if not table.header:
            return
        needs, room = self._needs(), self.contentsRect().width()
        if len(table.rows) > MOST_ROWS_IN_VIEW:
            room -= self.verticalScrollBar().sizeHint().width()
        names = min(needs[0], room // 2)
        widths = shared_widths([names, *needs[1:]], room, theme.px(NARROWEST_NAME), keep=0)
        scrolls = sum(widths) > room
        self.setColumnHidden(0, scrolls)
        self.verticalHeader().setFixedWidth(names)
        self.verticalHeader().setVisible(scrolls)
        self._corner.setText(table.header[0])
        self._corner.setGeometry(
            QRect(self.contentsRect().topLeft(), QSize(names, theme.px(ROW_HEIGHT)))
        )
        self._corner.setVisible(scrolls)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)
        bar = self.horizontalScrollBar().sizeHint().height() if scrolls else 0
        self.setFixedHeight(height_for(theme, min(len(table.rows), MOST_ROWS_IN_VIEW)) + bar)

    def _needs(self) -> list[int]:
        table, metrics = self.table, ruler(self._theme, kerned=False).metrics
        bold = ruler(self._theme, bold=True).metrics
        columns = [*zip(*table.rows, strict=True)] or [("",)] * len(table.header)
        if table.offers:
            columns.append(tuple(offer.label if offer else "" for offer in table.offers))
        margin = 2 * self._theme.px(PADDING) + metrics.averageCharWidth()
        return [
            margin
            + max(
                metrics.horizontalAdvance(max(cells, key=len)),
                bold.horizontalAdvance(self._model.headerData(place, Qt.Orientation.Horizontal)),
            )
            for place, cells in enumerate(columns)
        ]

    def _follow(self, index: QModelIndex) -> None:
        if index.isValid() and (offer := self._model.offer(index.row(), index.column())):
            self._document.attempt(offer.edit)

    def _point_at(self, index: QModelIndex) -> None:
        is_link, shapes = self._model.offer(index.row(), index.column()), Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if is_link else shapes.ArrowCursor)

    def _open_menu(self, place: int) -> None:
        if offers := self._model.menu(place):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for offer in offers:
                menu.addAction(
                    no_mnemonic(offer.label), partial(self._document.attempt, offer.edit)
                )
            right = self.columnViewportPosition(place) + self.columnWidth(place)
            corner = QPoint(right - menu.sizeHint().width(), self._theme.px(ROW_HEIGHT))
            menu.popup(self._headings.mapToGlobal(corner))


def _headings(table: Table) -> object:
    return (
        table.title,
        table.header,
        table.colours,
        [bool(offers) for offers in table.column_offers],
    )


def _between(first: int, last: int, count: int) -> range:
    """Qt gives -1 for a place past the last row or column."""
    return range(max(first, 0), last + 1 if last >= 0 else count)
