"""Scores a report with a judge, which lists the findings and then pairs them. Code counts."""

# One call lists the findings, and one pairs them.
CALLS_PER_REPORT = 2
