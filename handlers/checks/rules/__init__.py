"""The rules on form and style, one subject a file."""
