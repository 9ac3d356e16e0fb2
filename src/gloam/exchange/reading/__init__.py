"""From the bytes of a file to the characters or the log in it."""
