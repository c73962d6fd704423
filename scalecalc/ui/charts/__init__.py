"""Draws the answers' plots. This is the only package that uses pyqtgraph."""
