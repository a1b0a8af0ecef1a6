"""Finding outlines in images, and the geometry of editing them."""
