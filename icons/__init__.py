"""The app's icon."""
