"""The risk worker: measures how easily each region's users could be re-identified."""
