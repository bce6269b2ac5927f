"""The tip classifier: labels tips, applies verdicts and keeps the moderation queue."""
