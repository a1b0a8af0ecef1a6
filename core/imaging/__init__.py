"""Reading images, their pixel size and their pyramids."""
