import csv
import re
import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel

from scalecalc.cli.main import run

PLOT = "Every way to spend"


def clipboard():
    return QApplication.clipboard().mimeData()


def pasted_both_ways():
    markdown, html = QTextDocument(), QTextDocument()
    markdown.setMarkdown(clipboard().text())
    html.setHtml(clipboard().html())
    return markdown, html


def test_copy_gives_the_sentence_figures_and_assumptions_in_two_forms(user):
    user.pick("Llama 3 70B")
    user.show("Cost")
    user.click("Copy")
    for document in pasted_both_ways():
        text = document.toPlainText()
        assert all(
            part in text for part in (user.sentence, "6,138 GPUs", "40% MFU", "$16.5M to $44.5M")
        )
        assert document.rootFrame().childFrames(), "it has tables"


def test_a_name_stays_text_on_screen_and_in_copies(user):
    name = "<b>x</b> & *y* | =z"
    user.click("Pin to compare")
    user.show("Compare")
    user.menu("73B", of="Rename")
    user.name_it(name)
    user.type("Compute, FLOPs", "1e24")
    assert name in user.sentence
    labels = [each for each in user.window.findChildren(QLabel) if name in each.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    user.click("Copy")
    for document in pasted_both_ways():
        assert name in document.toPlainText()


def test_the_copied_command_reproduces_the_scenario(user, capsys):
    user.type("Cost", "$10M")
    user.menu("Copy as command", of="Export")
    assert run(shlex.split(clipboard().text())[1:]) == 0
    assert "197B parameters and 3.45T tokens" in capsys.readouterr().out


def test_a_plot_is_saved_as_a_sharp_png(user, tmp_path):
    user.menu(PLOT, "Save as PNG", of="Export")
    user.give_file(tmp_path / "plot.png")
    image = QImage(tmp_path / "plot.png")
    colours = {
        image.pixelColor(x, y).name()
        for x in range(0, image.width(), 9)
        for y in range(0, image.height(), 3)
    }
    assert image.width() >= 1800
    assert {"#2160e4", "#00805c"} <= colours


def test_a_plot_is_saved_as_a_vector_pdf(user, tmp_path):
    user.menu(PLOT, "Save as PDF", of="Export")
    user.give_file(tmp_path / "plot.pdf")
    content = (tmp_path / "plot.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert b"/Font" in content
    assert b"/Image" not in content.replace(b"/ImageB", b"").replace(b"/ImageC", b"")


def test_a_plots_curves_are_saved_as_csv(user, tmp_path):
    user.pick("GPT-3 175B")
    user.menu(PLOT, "Save curves as CSV", of="Export")
    user.give_file(tmp_path / "plot.csv")
    rows = list(csv.reader((tmp_path / "plot.csv").read_text(encoding="utf-8-sig").splitlines()))
    (run_row,) = (row for row in rows if row[0] == "your run")
    assert [float(cell) for cell in run_row[1:]] == pytest.approx([175e9, 2.00854], rel=1e-5)


@pytest.mark.parametrize("title", ["Loss", "Cost", "Abilities", "Fit", "Compare"])
def test_the_brief_is_one_page_even_with_five_pins(user, tmp_path, title):
    for size in range(1, 6):
        user.type("Parameters", f"{size}B")
        user.click("Pin to compare")
    user.show(title)
    user.menu("One-page brief", of="Export")
    user.give_file(tmp_path / "brief.pdf")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "brief.pdf").read_bytes())) == 1


def test_a_dot_in_a_file_name_neither_loses_the_suffix_nor_replaces_a_file_unasked(user, tmp_path):
    for outcome in ("Saved Budget v1.2.pdf.", "already exists"):
        user.menu("One-page brief", of="Export")
        user.give_file(tmp_path / "Budget v1.2")
        assert outcome in user.notice


def test_a_sixth_pin_is_refused(user):
    for _ in range(6):
        user.click("Pin to compare")
    assert len(user.scenario.pins) == 5
    assert "Up to 5" in user.notice


def test_a_failed_export_says_why_and_leaves_nothing(user, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    folder = tmp_path / "out"
    folder.mkdir()
    user.menu("One-page brief", of="Export")
    monkeypatch.setattr("os.fsync", full)
    user.give_file(folder / "brief.pdf")
    assert user.notice == "Could not save brief.pdf: No space left on device."
    assert not list(folder.iterdir())
