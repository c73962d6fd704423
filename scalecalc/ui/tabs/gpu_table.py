"""The editable table of GPUs, with what the run comes to on each."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from scalecalc.analysis.quotes import Quote, quotes
from scalecalc.answers import about_cluster, gpu_rows
from scalecalc.answers.gpu_rows import INPUTS, RESULTS
from scalecalc.errors import InputError
from scalecalc.models.hardware import Cluster
from scalecalc.scenario import rows, settings
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario
from scalecalc.ui.dialogs.table_export import TableExport
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.theme import icon
from scalecalc.ui.widgets.basic import tooltip
from scalecalc.ui.widgets.paragraph import Balloon
from scalecalc.ui.widgets.table import LEFT, RIGHT, Widths, height_for, make_plain, put, share_width
from scalecalc.units.money import Currency

RADIO, NAME, PRICE = 0, 1, 2
FIRST_RESULT = PRICE + len(INPUTS)
MOST_ROWS_IN_VIEW = 8
NARROWEST_NAME = 90
# Below each of these widths a column goes, so that prices, costs and times stay whole.
LEAST_WIDTHS = {"Break-even price": 640, "MFU": 510, "GPUs": 400}
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class GpuTableView(QTableWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(0, FIRST_RESULT + len(RESULTS))
        self._workspace = workspace
        self.error = Balloon(workspace.theme, self)
        self._written: dict[int, tuple[str, ...]] = {}  # quicker to ask than the cells
        self._dressed: dict[int, tuple[Cluster, bool, bool, Currency]] = {}
        self._widths, self._scenario = Widths(), workspace.scenario
        make_plain(self, workspace.theme)
        self.setAccessibleName("GPU table")
        self.setIconSize(QSize(15, 15) * workspace.theme.zoom)
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(
            triggers.DoubleClicked
            | triggers.SelectedClicked
            | triggers.AnyKeyPressed
            | triggers.EditKeyPressed
        )
        self._write_headings()
        TableExport(self, workspace, lambda: gpu_rows.table(workspace.scenario, most=None))
        self.cellClicked.connect(self._clicked)
        self.itemChanged.connect(self._edited)
        self.itemSelectionChanged.connect(self.refresh)
        # Queued, since Qt scrolls in the middle of removing rows, and crashes if they change then.
        scrolled = self.verticalScrollBar().valueChanged
        scrolled.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

    def selected(self) -> int:
        """The highlighted row: that with the cursor, or else the one in use."""
        return self.currentRow() if self.selectedItems() else self._workspace.scenario.row_index

    def edit_last(self, place: int) -> None:
        self.refresh()
        self.setCurrentCell(self.rowCount() - 1, place)
        self.setFocus()
        self.edit(self.currentIndex())

    def refresh(self) -> None:
        scenario = self._workspace.scenario
        quoted = quotes(scenario)
        reshaped = len(quoted) != self.rowCount()
        with QSignalBlocker(self):
            if reshaped:
                self._set_rows(len(quoted))
            if scenario.cluster.name != self._scenario.cluster.name:
                self._write_headings()
                self.clearSelection()  # so that the highlight goes to the row in use
        first, selected = self.verticalScrollBar().value(), self.selected()
        in_view = quoted[first : first + MOST_ROWS_IN_VIEW + 1]
        texts = [gpu_rows.cells(scenario, quote) for quote in in_view]
        with QSignalBlocker(self):
            for quote, cells in zip(in_view, texts, strict=True):
                self._write(quote.place, ("", *cells))
                self._dress(quote, quote.place == scenario.row_index, quote.place == selected)
        if self._widths.outgrown_by(texts) or reshaped:
            self._fit()
        if scenario is not self._scenario:
            self._scenario = scenario
            self.error.set_text("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for place, title in enumerate((*INPUTS, *RESULTS), start=PRICE):
            least = self._workspace.theme.px(LEAST_WIDTHS.get(title, 0))
            self.setColumnHidden(place, self.width() < least)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentRow() >= 0:
            self._clicked(self.currentRow(), RADIO)
        else:
            super().keyPressEvent(event)

    def _set_rows(self, count: int) -> None:
        if self.state() == QAbstractItemView.State.EditingState:
            self.reset()  # or the open cell's text would land in another row
        self._written.clear()
        self._dressed.clear()
        self.setRowCount(count)
        self.setFixedHeight(height_for(self._workspace.theme, min(count, MOST_ROWS_IN_VIEW)))

    def _write_headings(self) -> None:
        in_use = self._workspace.scenario.cluster.name
        headings = {"": "The GPU in use.", "GPU": "Click a name, a price or a count, and type."}
        headings |= {title: setting.help for title, setting in INPUTS.items()}
        headings |= {title: help.format(in_use=in_use) for title, help in RESULTS.items()}
        for place, (title, help) in enumerate(headings.items()):
            put(self, -1, place, title, LEFT if place <= NAME else RIGHT).setToolTip(tooltip(help))

    def _write(self, line: int, texts: tuple[str, ...]) -> None:
        before, self._written[line] = self._written.get(line), texts
        for place, text in enumerate(texts):
            if not before or text != before[place]:
                put(self, line, place, text, LEFT if place <= NAME else RIGHT)

    def _fit(self) -> None:
        self._widths.note_measured()
        share_width(self, self._workspace.theme.px(NARROWEST_NAME), keep=RADIO)

    def _dress(self, quote: Quote, in_use: bool, is_selected: bool) -> None:
        """What was typed is bold, and what is built in, predicted or follows is grey."""
        line, row, theme = quote.place, quote.row, self._workspace.theme
        currency = self._workspace.scenario.currency
        if self._dressed.get(line) == (look := (row, in_use, is_selected, currency)):
            return
        self._dressed[line] = look
        items = [item for place in range(self.columnCount()) if (item := self.item(line, place))]
        for place, item in enumerate(items):
            is_result = place >= FIRST_RESULT
            item.setBackground(
                theme["selected" if is_selected else "panel" if is_result else "page"]
            )
            if is_result or place == RADIO:
                item.setFlags(_READ_ONLY)
        typed = row.gpu.price and not row.gpu.price_source, row.mfu, row.count
        for item, is_typed in zip(items[PRICE:FIRST_RESULT], typed, strict=True):
            item.setFont(theme.font(bold=bool(is_typed)))
            item.setForeground(theme["plain" if is_typed else "muted"])
        items[RADIO].setIcon(icon("radio-on" if in_use else "radio-off"))
        items[RADIO].setData(
            Qt.ItemDataRole.AccessibleTextRole, "in use" if in_use else "not in use"
        )
        items[NAME].setToolTip(tooltip(gpu_rows.description(quote)))
        items[PRICE].setToolTip(
            tooltip(about_cluster.price_source(row.gpu, currency) or "Your price.")
        )

    def _clicked(self, line: int, place: int) -> None:
        if place == RADIO:
            self._workspace.document.attempt(partial(rows.select, index=line))

    def _edited(self, item: QTableWidgetItem) -> None:
        line, place, text = item.row(), item.column(), item.text()
        self._written.pop(line, None)

        def edit(scenario: Scenario) -> Change:
            if place == NAME:
                note = gpu_rows.chip_note(scenario.rows[line].gpu)
                return rows.rename_row(scenario, line, text.removesuffix(note))
            setting = list(INPUTS.values())[place - PRICE]
            if setting is settings.GPUS and (line != scenario.row_index or not text.strip()):
                count = setting.kind.parse(text) if text.strip() else None
                return rows.set_own_count(scenario, line, count)
            typed = text.removesuffix(gpu_rows.OF_FP8)
            return rows.edit_row(scenario, line, lambda on_row: setting.enter(on_row, typed))

        self.error.set_text("")
        try:
            self._workspace.document.apply(edit)
        except InputError as error:
            self.error.set_text(str(error))
            self._workspace.document.refresh()
