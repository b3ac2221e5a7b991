"""Keeps the versions of each skill, and relates results to them."""
