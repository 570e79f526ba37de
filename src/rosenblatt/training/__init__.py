"""The algorithms: arrays in, arrays out. The book's rule is in `rules.py`."""
