"""The built-in catalogue, and the user's presets, laws and GPUs on disk."""
