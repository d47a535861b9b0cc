"""Learning a field from a few checked cells, in NumPy.

A linear model rescores the reader's candidates, and the document's other values, by their label, neighbours,
shape and position. It starts from the reader's own ranking, and is used only if cross-validation favours it.
"""

from quoth.learning.field import CheckedCell, LearnedField, learn_field

__all__ = ["CheckedCell", "LearnedField", "learn_field"]
