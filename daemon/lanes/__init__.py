"""The lanes. Each waits for its own kind of change, and none imports another."""
