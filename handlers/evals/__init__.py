"""Task evals, which measure whether a skill helps by running its cases with and without it."""
