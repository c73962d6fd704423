"""The search box's list: built-in models, example questions, and the user's presets and laws."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from scalecalc.errors import InputError
from scalecalc.library import known_models
from scalecalc.library.catalogue import squashed
from scalecalc.library.named_files import NamedFiles
from scalecalc.library.user import checked
from scalecalc.models.law import Law
from scalecalc.options.examples import Example, examples
from scalecalc.scenario import assumptions
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario
from scalecalc.ui.dialogs.naming import NameDialog
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.widgets.basic import STRETCH, button, column, row, tooltip
from scalecalc.ui.widgets.paragraph import Paragraph
from scalecalc.units import fmt
from scalecalc.units.names import check_name

WIDTH, HEIGHT, MARGIN, NAME_WIDTH = 560, 560, 6, 250
MOST_PROBLEMS = 2
QUESTIONS = "Questions"
NO_MATCH = (
    "Nothing matches “{}”. Try a family such as Llama, a size such as 70B, or a word such as "
    "serve. For any other model, type its size into Parameters and its training data into Tokens."
)
_ENTRY = Qt.ItemDataRole.UserRole


class Entry(NamedTuple):
    group: str
    name: str
    summary: str
    use: Callable[[], object] | None  # None once it is deleted
    files: NamedFiles[Any] | None = None
    path: Path = Path()
    source: str = ""


class PresetPicker(QFrame):
    """A click or Enter loads an entry. The arrow keys, or a right click, only select it."""

    def __init__(
        self, anchor: QWidget, workspace: Workspace, ask: Callable[[Example], None]
    ) -> None:
        super().__init__(anchor.window(), Qt.WindowType.Popup)
        self._anchor, self._workspace, theme = anchor, workspace, workspace.theme
        self._ask = ask
        self._entries: list[Entry] = []
        self._unreadable: list[str] = []
        self.search = QLineEdit(placeholderText="Type a name, a size or a word")
        self.search.setAccessibleName("Search")
        self.search.textChanged.connect(self._fill)
        self.search.installEventFilter(self)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setIndentation(0)
        self.list.setAccessibleName("Models, presets and questions")
        self.list.setUniformRowHeights(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the search box passes its keys on
        self.list.itemActivated.connect(self._load)
        self.list.itemClicked.connect(self._clicked)
        self.list.currentItemChanged.connect(self._selected)
        self.no_match = Paragraph(theme, "muted")
        self.problems = Paragraph(theme, "error", 12)
        self.rename_button = button("Rename…", self._rename)
        self.delete_button = button(
            "Delete", self._delete, "It moves to Deleted, at the end of this list."
        )
        self.restore_button = button("Restore", self._restore)
        buttons = row(self.rename_button, self.delete_button, self.restore_button, STRETCH)
        layout = column(self.search, self.no_match, self.list, self.problems, buttons)
        layout.setContentsMargins(*[theme.px(MARGIN)] * 4)
        self.setLayout(layout)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Its own box lies over the one that was clicked, so that the two seem one.
        corner = QPoint(-1, -1) * (theme.px(MARGIN) + self.frameWidth())
        window = anchor.window()
        room = window.rect().bottomRight() - anchor.mapTo(window, corner)
        self.resize(min(theme.px(WIDTH), room.x()), min(theme.px(HEIGHT), room.y()))
        self.move(anchor.mapToGlobal(corner))
        self.list.setColumnWidth(0, min(theme.px(NAME_WIDTH), self.width() // 2))
        self._reload()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() in (
                Qt.Key.Key_Up,
                Qt.Key.Key_Down,
                Qt.Key.Key_PageUp,
                Qt.Key.Key_PageDown,
            ):
                return QApplication.sendEvent(self.list, event)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._load()
                return True
        return False

    def _reload(self) -> None:
        self._unreadable = []
        self._entries = list(self._all_entries())
        listed, rest = self._unreadable[:MOST_PROBLEMS], self._unreadable[MOST_PROBLEMS:]
        self.problems.set_text(" ".join([*listed, f"And {len(rest)} more."] if rest else listed))
        self._fill()

    def _all_entries(self) -> Iterator[Entry]:
        """The groups, in the order in which they are listed. A new group is one more line here."""
        presets, laws = self._workspace.library.presets, self._workspace.library.laws
        yield from self._own("Your presets", presets)
        for example in examples():
            yield Entry(QUESTIONS, example.question, "", partial(self._ask, example))
        yield from map(self._model, known_models.models())
        yield from map(self._closed_model, known_models.closed_models())
        yield from self._own("Your laws", laws)
        for files in (presets, laws):
            yield from self._own("Deleted", files)

    def _model(self, model: known_models.Model) -> Entry:
        summary = _summary(model.params, model.total_params, model.tokens)
        use = partial(self._workspace.document.attempt, model.use)
        return Entry("Built-in models", model.name, summary, use, source=model.source)

    def _closed_model(self, model: known_models.ClosedModel) -> Entry:
        use = partial(self._workspace.document.attempt, model.use)
        summary = f"about {fmt.scientific(model.flops)} FLOPs"
        return Entry(
            f"Closed models, by {model.label}", model.name, summary, use, source=model.note
        )

    def _own(self, group: str, files: NamedFiles[Any]) -> Iterator[Entry]:
        deleted = group == "Deleted"
        items, problems = files.list_deleted() if deleted else files.list()
        self._unreadable += [] if deleted else problems
        for path, item in items.items():
            is_law = isinstance(item, Law)
            summary = "a law" if is_law else _summary(item.params, item.total_params, item.tokens)
            use = partial(_use, self._workspace, item)
            yield Entry(group, item.name, summary, None if deleted else use, files, path)

    def _fill(self) -> None:
        theme, typed = self._workspace.theme, self.search.text().strip()
        self.list.clear()
        group, found = "", []
        for index, entry in enumerate(self._entries):
            if not _matches(entry, typed):
                continue
            if entry.group != group:
                group = entry.group
                heading = QTreeWidgetItem(self.list, [group.upper()])
                heading.setFirstColumnSpanned(True)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(0, theme.font(11, bold=True))
                heading.setForeground(0, theme["muted"])
            item = QTreeWidgetItem(self.list, [entry.name, entry.summary])
            if not entry.summary:  # each call lays the whole list out
                item.setFirstColumnSpanned(True)
            item.setData(0, _ENTRY, index)
            item.setForeground(1, theme["muted"])
            item.setToolTip(0, tooltip(entry.source or entry.name))
            found.append((_closeness(entry, typed or self._workspace.scenario.name), item))
        if found:
            self.list.setCurrentItem(max(found, key=lambda pair: pair[0])[1])
        self.no_match.set_text("" if found else NO_MATCH.format(typed[:40]))
        self._selected()

    def _select(self, name: str) -> None:
        """Follow an entry to where it has moved, so that the move is seen and easily undone."""
        for item in self.list.findItems(
            name, Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchCaseSensitive
        ):
            self.list.setCurrentItem(item)

    def _entry(self) -> Entry | None:
        item = self.list.currentItem()
        index = item.data(0, _ENTRY) if item else None
        return None if index is None else self._entries[index]

    def _selected(self) -> None:
        entry = self._entry()
        own = bool(entry and entry.files and entry.use)
        self.rename_button.setVisible(own)
        self.delete_button.setVisible(own)
        self.restore_button.setVisible(bool(entry and not entry.use))

    def _clicked(self) -> None:
        """The user's own entries stay listed once loaded, to be renamed or deleted."""
        if (entry := self._entry()) and entry.use:
            entry.use()
            if not entry.files:
                self.close()

    def _load(self) -> None:
        if (entry := self._entry()) and entry.use:
            entry.use()
            self.close()

    def _rename(self) -> None:
        if (entry := self._entry()) and (files := entry.files):
            self.close()
            rename = partial(_rename, self._workspace, files, entry)
            NameDialog(self._anchor, self._workspace.theme, "Rename", entry.name, rename).open()

    def _delete(self) -> None:
        self._move(NamedFiles.delete)

    def _restore(self) -> None:
        self._move(NamedFiles.restore)

    def _move(self, action: Callable[[NamedFiles[Any], Path], None]) -> None:
        if (entry := self._entry()) and entry.files:
            try:
                action(entry.files, entry.path)
            except InputError as error:
                self.problems.set_text(str(error))
            else:
                self._reload()
                self._select(entry.name)


def _summary(params: float, total_params: float | None, tokens: float) -> str:
    return f"{fmt.size(params, total_params)} on {fmt.count(tokens)} tokens"


def _matches(entry: Entry, typed: str) -> bool:
    """Each word, whatever its case and punctuation, is in the name or is the size."""
    name, size = squashed(entry.name), squashed(entry.summary.partition(" ")[0])
    return all(word in name or size.startswith(word) for word in map(squashed, typed.split()))


def _closeness(entry: Entry, typed: str) -> tuple[bool, ...]:
    """Enter takes the closest: for `llama 3` a Llama 3, though Llama 2 13B is listed before it."""
    name, wanted = squashed(entry.name), squashed(typed)
    return (
        entry.use is not None,
        entry.group != QUESTIONS,  # a question replaces the whole scenario
        entry.name == typed,
        name == wanted,
        f"{entry.name} ".casefold().startswith(f"{typed} ".casefold()),
        name.startswith(wanted),
    )


def _rename(workspace: Workspace, files: NamedFiles[Any], entry: Entry, name: str) -> None:
    files.rename(entry.path, name)
    scenario, name = workspace.scenario, check_name(name)
    if files is workspace.library.laws and scenario.law.name == entry.name:
        workspace.document.apply(lambda s: Change(replace(s, law=replace(s.law, name=name))))
    elif (
        files is workspace.library.presets and scenario.name == entry.name and not scenario.is_model
    ):
        workspace.document.apply(lambda s: Change(replace(s, name=name)))


def _use(workspace: Workspace, item: Scenario | Law) -> None:
    with workspace.reporting():
        if isinstance(item, Law):
            workspace.document.apply(partial(assumptions.set_law, law=item))
        else:
            workspace.gpus.open(checked(item, item.name))
