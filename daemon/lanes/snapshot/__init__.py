"""Keeps the reports and concerns of skills current when their evidence changes."""
