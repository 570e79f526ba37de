"""Finding the n-grams of texts. All but `characters` and `statistics` load Numba, so they wait for a column of text."""
