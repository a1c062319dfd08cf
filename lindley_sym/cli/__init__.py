"""The lindley command: arguments in, text out."""
