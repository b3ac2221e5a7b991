"""Starts, reloads and stops the daemon."""
