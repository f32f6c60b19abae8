"""Painters, which turn a scene or a view into a picture."""
