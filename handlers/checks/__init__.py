"""Static checks of a skill folder."""
