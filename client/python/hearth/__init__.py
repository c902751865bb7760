"""The client of Hearth."""
