"""The dashboard as HTML: values in, text out."""
