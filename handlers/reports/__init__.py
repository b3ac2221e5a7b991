"""Renders results for people to read, in the terminal and in files."""
