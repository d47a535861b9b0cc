"""Typed values: where they stand in a text, and what they mean."""
