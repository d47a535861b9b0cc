"""Training and tuning. This package alone imports torch."""
