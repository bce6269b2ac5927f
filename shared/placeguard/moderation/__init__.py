"""Tip features, models and decisions. Nothing here knows Kafka or Redis."""
