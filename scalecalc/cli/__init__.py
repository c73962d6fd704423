"""The plan and fit commands."""
