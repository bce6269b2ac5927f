"""The profile updater: keeps check-ins, histograms and context in Redis."""
