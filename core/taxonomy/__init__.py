"""Names, ranks and the tree of taxa."""
