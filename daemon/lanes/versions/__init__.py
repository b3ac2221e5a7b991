"""Keeps a version of each skill that has changed."""
