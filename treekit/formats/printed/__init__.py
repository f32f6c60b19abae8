"""Trees as other programs print them. Their numbers may have been rounded."""
