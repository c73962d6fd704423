"""Runs first in the frozen app. Another Qt's plugins, such as conda's or KDE's, would crash it."""

import os

os.environ.pop("QT_PLUGIN_PATH", None)
