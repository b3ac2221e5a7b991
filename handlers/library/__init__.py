"""Agent homes, skills, the registry and the log: each format is read in one place."""
