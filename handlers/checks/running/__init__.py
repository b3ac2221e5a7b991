"""Rules on skills that load, and cannot run as written. None of them runs a skill's code."""
