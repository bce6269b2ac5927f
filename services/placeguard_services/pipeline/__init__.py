"""`placeguard run`: the whole pipeline on one machine, from files to an output folder."""
