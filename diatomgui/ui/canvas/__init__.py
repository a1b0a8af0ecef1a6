"""The slide view and its layers."""
