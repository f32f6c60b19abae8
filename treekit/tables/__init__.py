"""Rows in, from memory or from a file."""
