"""The scikit-learn classifiers: checks, labels and attributes around `training`."""
