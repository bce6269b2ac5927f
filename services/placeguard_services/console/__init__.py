"""The console: moderation and risk pages, and their JSON API."""
