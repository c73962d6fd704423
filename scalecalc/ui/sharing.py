"""Gets the answer in view out of the window: to the clipboard, or to a file."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from scalecalc.answers import export
from scalecalc.answers.command import command
from scalecalc.core.edits import Change
from scalecalc.library.files import save_file
from scalecalc.library.user import SUFFIX, save_scenario
from scalecalc.ui.brief import brief
from scalecalc.ui.charts.export import add_plot_actions
from scalecalc.ui.opening import SCENARIOS, ask_for_file
from scalecalc.ui.widgets import no_mnemonic

if TYPE_CHECKING:
    from scalecalc.ui.desk import Desk


def copy_answer(desk: "Desk") -> None:
    """As Markdown and as a formatted table at once; whatever it is pasted into picks one."""
    workspace = desk.workspace
    with workspace.reporting():
        shared, content = desk.tab.to_share(), QMimeData()
        content.setText(export.markdown(*shared))
        content.setHtml(export.html(*shared))
        QGuiApplication.clipboard().setMimeData(content)
        workspace.document.say("Copied the answer, with its assumptions.")


def copy_command(desk: "Desk") -> None:
    workspace = desk.workspace
    with workspace.reporting():
        workspace.require_fresh()
        QGuiApplication.clipboard().setText(command(workspace.scenario, workspace.library))
        workspace.document.say("Copied the command.")


def save_brief(desk: "Desk") -> None:
    workspace = desk.workspace

    def write(path: Path) -> None:
        save_file(path, brief(*desk.tab.to_share()))
        workspace.document.say(f"Saved {path.name}.")

    with workspace.reporting():
        workspace.require_fresh()
        ask_for_file(
            desk, workspace, "Save the brief", "PDF (*.pdf)", write, _file_name(desk, ".pdf")
        )


def save_scenario_file(desk: "Desk") -> None:
    workspace = desk.workspace

    def write(path: Path) -> None:
        saved = save_scenario(path, workspace.scenario)
        workspace.document.apply(lambda _: Change(saved, f"Saved {path.name}."))
        workspace.note_recent(path)

    with workspace.reporting():
        workspace.require_fresh()
        ask_for_file(
            desk, workspace, "Save the scenario", SCENARIOS, write, _file_name(desk, SUFFIX)
        )


def list_exports(menu: QMenu, desk: "Desk") -> None:
    menu.addAction("One-page brief, PDF…", lambda: save_brief(desk))
    menu.addAction("Scenario file…", lambda: save_scenario_file(desk))
    menu.addAction("Copy as command", lambda: copy_command(desk))
    menu.addSection("Plots")
    for chart in desk.tab.view.plots.charts:
        add_plot_actions(menu.addMenu(no_mnemonic(chart.plot.title)), chart, desk.workspace)


def _file_name(desk: "Desk", suffix: str) -> str:
    return (
        re.sub(r"[^\w .()-]", "-", desk.workspace.scenario.name)[:60].strip(" .") or "plan"
    ) + suffix
