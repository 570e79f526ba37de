"""The HTML report: Python works out every number, and the page's script only draws them."""
