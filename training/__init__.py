"""Recipes that rebuild the shipped networks and the starter model from a data folder."""
