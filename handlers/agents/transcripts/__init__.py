"""What every agent's transcript reader is built from."""
