"""The running daemon: its start, its reloads and its end."""
