"""Runs commands and agent CLIs in isolation, and reads what they did."""
