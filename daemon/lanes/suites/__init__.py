"""Runs suites on their schedules and after changes, and prunes their old runs."""
