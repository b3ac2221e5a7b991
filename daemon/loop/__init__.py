"""The parts of the event loop: the watcher, the scheduler, the worker and the log."""
