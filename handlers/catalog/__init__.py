"""Every skill that the person has, its id, and how each agent sees it."""
