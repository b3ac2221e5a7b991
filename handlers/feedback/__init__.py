"""From verdicts to a recommendation, a score and advice."""
