"""Draws the answers' plots. This is the only package that uses pyqtgraph."""

import PySide6.QtCore  # noqa: F401  (first, or pyqtgraph may pick another Qt)
