"""The only code that writes the user's files, and only when a person asks for it."""
