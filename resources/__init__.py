"""Built-in laws, GPUs, models and published runs, each with its source."""
