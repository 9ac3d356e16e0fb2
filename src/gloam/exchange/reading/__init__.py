"""From the bytes of a file to the characters in it."""
