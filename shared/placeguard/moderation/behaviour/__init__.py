"""What is known around a tip when it arrives: its author, its place and its copies."""
