"""The server-rendered pages. Each works without the script, which only adds keys."""
