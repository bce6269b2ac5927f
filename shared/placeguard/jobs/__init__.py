"""The Python API: the jobs that need no server. Each reads files and calls the mathematics."""
