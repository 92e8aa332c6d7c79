"""The command line: each module parses one command's arguments and prints its output."""

from sealboard.cli.app import main

__all__ = ["main"]
