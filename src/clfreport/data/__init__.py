"""Frozen types that the layers pass each other; options; errors."""
