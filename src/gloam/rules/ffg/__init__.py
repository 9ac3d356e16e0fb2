"""Morality and Conflict, after the Oakthorne wiki's variant of Force and Destiny."""
