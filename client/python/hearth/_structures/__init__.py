"""The classes that stand for what the daemon keeps."""
