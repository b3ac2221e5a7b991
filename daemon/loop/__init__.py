"""Provides the event loop's watcher, scheduler, worker and log."""
