"""The systemd user unit, shipped as package data."""
