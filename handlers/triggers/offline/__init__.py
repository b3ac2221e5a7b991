"""Estimates, with no model or network, which skill a request makes an agent pick."""

from .matcher import Matcher

__all__ = ["Matcher"]
