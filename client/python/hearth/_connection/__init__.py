"""Getting a program to the daemon, and its reply back."""
