"""The attacks. Each gives every user a score for a leak, and the highest is its guess."""
