"""The scenario's inputs, always in view."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QLayout, QMenu, QScrollArea, QSizePolicy, QWidget

from scalecalc.library import catalogue
from scalecalc.models.costing import DEFAULT_CONTEXT
from scalecalc.scenario import assumptions, edits, rows, settings
from scalecalc.scenario.change import Offer
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import RunSetting, Setting
from scalecalc.ui.dialogs import opening
from scalecalc.ui.dialogs.naming import keep_law
from scalecalc.ui.state.workspace import Workspace
from scalecalc.ui.widgets.basic import (
    STRETCH,
    FoldButton,
    Label,
    button,
    column,
    elided,
    explain,
    holding,
    menu_button,
    no_mnemonic,
    row,
)
from scalecalc.ui.widgets.controls import Chooser, selection_chooser
from scalecalc.ui.widgets.field import NARROWEST, WIDTH, FieldGrid, SettingField
from scalecalc.ui.widgets.follower import Follower
from scalecalc.ui.widgets.gpu_chooser import GpuChooser
from scalecalc.ui.widgets.ruler import ruler
from scalecalc.units import fmt

MARGIN, DOT_WIDTH, GAP = 14, 16, 2
AROUND_TEXT = 23  # a field's border, padding and cursor
WIDE_FIELD = 136
FOLD_ARROW = 26  # the width beside a fold's title


class GivenDot(QAbstractButton):
    """The dot beside a field, filled while the field is a given."""

    def __init__(self, workspace: Workspace, field: SettingField) -> None:
        super().__init__()
        assert isinstance(field.setting, RunSetting)
        self._workspace, self._field, self._quantity = workspace, field, field.setting.field
        self._is_given = False
        self.setFixedSize(workspace.theme.px(DOT_WIDTH), workspace.theme.px(24))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # from the keyboard: Edit, Hold this field
        self.setAccessibleName(f"Hold {field.setting.label}")
        explain(
            self, "Filled: this is held, and the rest follows. Click to hold the present value."
        )
        self.clicked.connect(self._hold)

    def refresh(self) -> None:
        if (is_given := self._quantity in self._workspace.scenario.given) != self._is_given:
            self._is_given = is_given
            self._field.mark("given", is_given)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._workspace.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme["run" if self._is_given else "faint"], 1.3 * theme.zoom))
            painter.setBrush(theme["run" if self._is_given else "page"])
            radius = 4.2 * theme.zoom
            painter.drawEllipse(QPointF(radius + 2, self.height() / 2), radius, radius)

    def _hold(self) -> None:
        self._workspace.document.attempt(partial(edits.hold, field=self._quantity))


class Folded(QWidget):
    """Options that stay out of sight, and are not even built, until they are asked for.

    While any of them is in use, the title says which.
    """

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        describe: Callable[[Scenario], Iterable[str]],
        build: Callable[[], Sequence[QWidget]],
    ) -> None:
        super().__init__()
        self._workspace, self._name, self._describe, self._build = workspace, name, describe, build
        self._content: QWidget | None = None
        self._state = ""
        self.button = FoldButton(workspace.theme, name)
        self.button.setAccessibleName(name)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.toggled.connect(self._toggled)
        self._layout = column(self.button, spacing=workspace.theme.px(2))
        self.setLayout(self._layout)
        workspace.document.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        state = fmt.capitalized(" · ".join(self._describe(self._workspace.scenario)))
        if state != self._state:
            self._state = state
            self._retitle()
            self.button.set_in_use(bool(state))
            explain(self.button, state)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._retitle()

    def _retitle(self) -> None:
        room = self.width() - self._workspace.theme.px(FOLD_ARROW)
        title = elided(self._state or self._name, self.button.fontMetrics(), room)
        self.button.setText(no_mnemonic(title))

    def _toggled(self, is_open: bool) -> None:
        if not self._content:
            self._content = holding(column(*self._build(), spacing=4))
            self._layout.addWidget(self._content)
        self._content.setVisible(is_open)


class Sidebar(Follower, QScrollArea):
    """It is shown after its fields, so it hears of an edit once they have their new text."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document, theme = workspace, workspace.document, workspace.theme
        self.fields: dict[Setting, SettingField] = {
            setting: SettingField(workspace, setting)
            for setting in (*settings.RUN, settings.PRICE, settings.MFU)
        }
        self._marked: object = None  # what the dots and the grey figures were last set for
        self._dots: list[GivenDot] = []
        self._speeds = [self.fields[settings.MFU]]  # each field that shows it, in any unit
        self.currency = menu_button("", self._list_currencies, "The currency.", "link")
        self.currency.setAccessibleName("Currency")
        law = Chooser(
            workspace,
            "Scaling law",
            "The formula that predicts loss from size and tokens, fitted on someone's real runs.",
            self._laws,
            lambda scenario: scenario.law.name,
        )
        gpu = GpuChooser(
            workspace,
            "GPU",
            "The GPUs in your table. Compare them, and add more, on the Cost tab.",
            self._gpus,
            lambda scenario: scenario.cluster.name,
        )
        layout = column(
            self._heading("THE MODEL"),
            *self._lines(*settings.MODEL),
            Folded(workspace, "Experts, config, limited data", _model_options, self._model_form),
            self._heading("THE BUDGET", self.currency),
            *self._lines(*settings.BUDGET),
            self._heading("THE CLUSTER"),
            gpu,
            *self._lines(settings.DURATION, settings.GPUS, settings.PRICE, settings.MFU),
            Folded(workspace, "Progress, speed, context", _speed_options, self._speed_form),
            self._heading("SCALING LAW"),
            law,
            Folded(workspace, "Constants", _law_options, self._law_form),
            STRETCH,
            spacing=theme.px(3),
        )
        layout.setContentsMargins(theme.px(MARGIN), theme.px(2), theme.px(MARGIN), theme.px(4))
        content = holding(layout)
        content.setPalette(theme.palette(background="panel"))
        self._label_widths = {field: self._label_width(field) for field in self.fields.values()}
        self._fitted: dict[SettingField, tuple[int, int]] = {}  # its width, and the sidebar's
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        workspace.document.resting.connect(self._fit_fields)
        self.refresh()

    def refresh(self) -> None:
        scenario = self._workspace.scenario
        if (marked := (scenario.given.keys(), scenario.cluster, scenario.currency)) != self._marked:
            self._marked = marked
            self._mark_fields()
        self._fit_fields()

    def least_width(self) -> int:
        px, scroll_bar = self._workspace.theme.px, self.verticalScrollBar().sizeHint().width()
        return max(self._label_widths.values()) + px(NARROWEST) + 2 * px(MARGIN) + scroll_bar

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_fields()

    def _mark_fields(self) -> None:
        scenario = self._workspace.scenario
        self.currency.setText(scenario.currency.name)
        for dot in self._dots:
            dot.refresh()
        # A figure of ours is grey, so that it is not taken for a quote or a measurement.
        is_ours = bool(scenario.cluster.gpu.price_source) and not scenario.cluster.price_range
        self.fields[settings.PRICE].mark("built_in", is_ours)
        for field in self._speeds:
            field.mark("built_in", not scenario.cluster.mfu)

    def _fit_fields(self) -> None:
        """All are as wide, but one with long text, such as a mixture's size, grows to the left."""
        theme, may_shrink = self._workspace.theme, not self._document.dragging
        inside = self.viewport().width() - 2 * theme.px(MARGIN)
        usual = max(min(theme.px(WIDTH), inside - max(self._label_widths.values())), 0)
        room, wide = usual - theme.px(AROUND_TEXT), theme.px(WIDE_FIELD)
        given = self._workspace.scenario.given
        rulers = [ruler(theme, bold=bold, kerned=False) for bold in (False, True)]
        for field, label_width in self._label_widths.items():
            is_bold = getattr(field.setting, "field", None) in given
            width = usual if rulers[is_bold].width(field.text()) <= room else wide
            width = width if may_shrink else max(width, field.box.maximumWidth())
            if self._fitted.get(field) != (width, inside):
                self._fitted[field] = width, inside
                field.box.setFixedWidth(width)
                _shorten_label(field, label_width + width - inside)

    def _label_width(self, field: SettingField) -> int:
        px = self._workspace.theme.px
        dot = px(DOT_WIDTH) + px(GAP) if isinstance(field.setting, RunSetting) else 0
        return dot + field.label.sizeHint().width() + px(GAP)

    def _lines(self, *group: Setting) -> Iterator[QLayout]:
        workspace = self._workspace
        for setting in group:
            field = self.fields[setting]
            dots = [GivenDot(workspace, field)] if isinstance(setting, RunSetting) else []
            self._dots += dots
            line = row(*dots, field.label, field.box, spacing=workspace.theme.px(GAP))
            line.setStretchFactor(field.label, 1)
            field.label.setMinimumWidth(1)
            yield line

    def _heading(self, title: str, *controls: QWidget) -> QWidget:
        theme = self._workspace.theme
        layout = row(Label(theme, title, "muted", 11, bold=True), STRETCH, *controls)
        layout.setContentsMargins(0, theme.px(3 if controls else 8), 0, theme.px(1))
        return holding(layout)

    def _list_currencies(self, menu: QMenu) -> None:
        from scalecalc.ui.dialogs.currency import list_currencies

        list_currencies(menu, self._workspace)

    def _laws(self) -> list[Offer]:
        own = self._workspace.library.laws.list().items.values()
        return [
            Offer(law.name, partial(assumptions.set_law, law=law))
            for law in (*catalogue.laws(), *own)
        ]

    def _gpus(self) -> list[Offer]:
        table = enumerate(self._workspace.scenario.rows)
        return [Offer(each.name, partial(rows.select, index=index)) for index, each in table]

    def _model_form(self) -> list[QWidget]:
        workspace = self._workspace

        def list_actions(menu: QMenu) -> None:
            menu.addAction("Open a config.json…", lambda: opening.ask_for_config(self, workspace))
            drop = partial(workspace.document.attempt, edits.drop_shape)
            menu.addAction("Use none", drop).setEnabled(bool(workspace.scenario.shape))

        config = menu_button(
            "Model config",
            list_actions,
            "Exact parameters and FLOPs from a Hugging Face model config. You can also drop it "
            "on the window.",
            "picker",
        )
        return [FieldGrid(workspace, (settings.TOTAL_PARAMS, settings.UNIQUE_TOKENS)), config]

    def _law_form(self) -> list[QWidget]:
        keep = button(
            "Keep under a new name…",
            lambda: keep_law(self, self._workspace, self._workspace.scenario.law),
        )
        return [FieldGrid(self._workspace, settings.LAW_CONSTANTS), keep]

    def _speed_form(self) -> list[QWidget]:
        typed = settings.TRAINED, settings.THROUGHPUT, settings.CLAIMED_HOURS, settings.CONTEXT
        precision = selection_chooser(self._workspace, settings.PRECISION)
        grid = FieldGrid(self._workspace, typed)
        self._speeds += [grid.fields[settings.THROUGHPUT], grid.fields[settings.CLAIMED_HOURS]]
        self._mark_fields()
        return [grid, precision]


def _shorten_label(field: SettingField, excess: int) -> None:
    """A value is never cut short for the sake of its label."""
    text, metrics = field.setting.label, field.label.fontMetrics()
    if excess > 0:
        room = metrics.horizontalAdvance(text) - excess
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    field.label.setText(text)


def _model_options(scenario: Scenario) -> Iterator[str]:
    if scenario.shape:
        yield f"shaped like {scenario.shape.name}"
    if scenario.unique_tokens:
        yield f"{fmt.count(scenario.unique_tokens)} unique tokens"


def _law_options(scenario: Scenario) -> Iterator[str]:
    if scenario.law.name.endswith(assumptions.MODIFIED):
        yield "edited, and not kept yet"


def _speed_options(scenario: Scenario) -> Iterator[str]:
    if scenario.trained:
        yield f"{fmt.count(scenario.trained)} trained"
    if scenario.cluster.precision == "fp8":
        yield "FP8"
    if scenario.context != DEFAULT_CONTEXT:
        yield f"context {fmt.whole(scenario.context)}"
