"""Chooses, runs and records suites, for the daemon and for commands."""
