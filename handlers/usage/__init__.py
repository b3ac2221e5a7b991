"""Finds the uses of skills in the agents' transcripts."""
