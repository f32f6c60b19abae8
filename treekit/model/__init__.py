"""The one tree that every format is read into and written from."""
