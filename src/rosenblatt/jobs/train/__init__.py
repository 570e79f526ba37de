"""`train`: read, encode, choose, train, measure."""
