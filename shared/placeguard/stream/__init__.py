"""Kafka: decoding, the processor that every worker shares, and the two engines under it."""
