"""Circuits in files, which the hearth command reads and checks."""
