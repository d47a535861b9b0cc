"""Ways to get more out of the labels."""
