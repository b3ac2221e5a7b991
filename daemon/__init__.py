"""When things happen: the process, its state and its command line."""
