"""Finds where the documentation of a project and its code disagree."""
