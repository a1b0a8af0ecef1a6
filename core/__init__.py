"""Everything that works without a window. Never imports Qt."""
