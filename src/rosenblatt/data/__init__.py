"""One reader for each format, and the encoder from raw columns to features."""
