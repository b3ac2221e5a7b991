"""Tests whether a request makes an agent pick the right skill."""
