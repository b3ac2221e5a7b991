"""Suites, which test a skill with its unit tests, and with fixtures or task evals."""
