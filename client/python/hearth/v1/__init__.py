"""The messages of the protocol, made by scripts/python-protocol."""
