"""One fit of either form, from its arguments to its weights. It imports no scikit-learn."""
