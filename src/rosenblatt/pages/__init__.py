"""Pages of HTML that work with no network."""
