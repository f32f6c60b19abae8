"""Where things go: a view and a ruler in, a scene out."""
