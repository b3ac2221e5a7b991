"""The version of skillwarden, which the package's metadata is built from."""

VERSION = "0.3.0"
