"""One module or package for each format, and the registry that finds them."""
