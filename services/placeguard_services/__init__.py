"""The workers, the console and the command line, each built on the `placeguard` library."""
