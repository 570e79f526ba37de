"""Whole jobs that join the readers, the encoder and an estimator."""
