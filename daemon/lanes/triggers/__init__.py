"""Reruns trigger tests when their inputs change."""
