"""The command line. It draws and prompts, and knows no rule set by name."""
