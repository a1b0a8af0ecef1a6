"""The project file and the model file."""
