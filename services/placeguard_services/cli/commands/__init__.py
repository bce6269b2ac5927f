"""One module for each command, named after it, with a function `command` (or a Typer `group`).

A module imports the library inside its function, so that `--help` stays instant.
"""
