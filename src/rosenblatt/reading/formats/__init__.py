"""A file for each format: bytes in, blocks of cells out.

A format is named in `options.Format`. Its module has `recognises(source, like)` and
`open_table(source, options, like)`. `like` is the schema of training, if there was any.
"""
