"""Pictures: a view decides what is said, a layout where, and painters only paint."""
