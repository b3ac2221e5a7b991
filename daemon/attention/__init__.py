"""Keeps the open concerns, and queues the notifications about them."""
