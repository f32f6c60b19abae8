"""What a figure says: wording, numbers, colours and folding."""
