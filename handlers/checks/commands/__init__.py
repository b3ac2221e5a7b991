"""What the instructions of a skill run and read, and where those paths lead."""
