"""Real servers on this machine, without Docker or root."""
