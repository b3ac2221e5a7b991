"""One skill's folder on disk: its frontmatter, its files and their fingerprint."""
