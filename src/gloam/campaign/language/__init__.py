"""From typed words to a resolved command."""
