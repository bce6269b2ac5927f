"""Re-identification attacks and measures of risk: arrays in, arrays out, no I/O."""
