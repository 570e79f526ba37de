"""Raw text: its characters, tokens and sentences."""
