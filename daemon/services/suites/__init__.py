"""Choosing, running and recording suites, for the daemon and for commands."""
