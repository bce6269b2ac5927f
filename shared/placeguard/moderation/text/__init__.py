"""What a tip's text says by itself."""
