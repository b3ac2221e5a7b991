"""Decides which finding reports which entry of a ground truth, and shows why."""
