"""Samples and rows through a tree."""
