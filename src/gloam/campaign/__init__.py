"""Takes a command, checks who may give it, runs it, records it, and filters the view."""
