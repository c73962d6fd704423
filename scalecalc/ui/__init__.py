"""The window. This is the only package that uses Qt."""

import os

# Qt would hand even a small fill to other threads, which take longer to wake than it takes to do.
os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
