"""Kiro."""

from ..agent import Agent

AGENT = Agent(name="kiro", title="Kiro", home=".kiro", project_folders=(".kiro",), is_assumed=True)
