"""What a skill names in its project, and what has become of it."""
