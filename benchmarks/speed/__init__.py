"""Rosenblatt beside its peers, in the same run. `make bench` runs it."""
