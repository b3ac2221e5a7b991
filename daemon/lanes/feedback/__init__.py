"""Reads new verdicts from disk, and evaluates only the skills that they are about."""
