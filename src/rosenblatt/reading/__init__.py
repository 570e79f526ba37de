"""From files to typed columns. `formats/` has a file for each format."""
