"""Shipped data: the genus table, the networks, the starter model and the icon."""
