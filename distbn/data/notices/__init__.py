"""What the user is told about choices that were guessed and may be wrong."""
