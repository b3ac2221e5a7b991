"""Fixture suites: run a skill on known projects, and score what it reports."""
