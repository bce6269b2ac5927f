"""Our own attack: screen everyone on cheap clues, then look closely at the best few."""
