"""The public functions: each accepts any source, then calls the layers below."""
