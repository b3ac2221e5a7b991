"""Notifications and the three places they go: a file, the desktop and a command."""
