"""Checks the picomcp binary with the official clients."""
