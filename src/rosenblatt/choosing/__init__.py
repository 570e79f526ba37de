"""From encoded rows to the best model: splits, trials, calibration and the threshold."""
