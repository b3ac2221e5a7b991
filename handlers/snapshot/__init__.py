"""The state of every skill at one moment: its health, the reasons and the things to do."""
