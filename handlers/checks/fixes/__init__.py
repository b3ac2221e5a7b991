"""Fixes for the findings that have one right answer. They only edit an overlay."""
