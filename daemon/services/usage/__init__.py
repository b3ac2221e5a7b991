"""Reads the transcripts into the database, for the daemon and for commands."""
