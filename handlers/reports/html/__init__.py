"""Renders the dashboard as HTML, and writes no files."""
