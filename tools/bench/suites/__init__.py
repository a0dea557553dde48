"""The rows of each suite: their programs, data and reference results."""
