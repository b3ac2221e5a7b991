"""Delivers notifications to the desktop and to the person's command."""
