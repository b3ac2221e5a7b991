"""Trigger tests: does a request make the agent pick this skill?"""
