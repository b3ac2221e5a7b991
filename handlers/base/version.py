"""The installed version of skillwarden."""

from functools import cache


@cache
def program_version() -> str:
    from importlib.metadata import version

    return version("skillwarden")
