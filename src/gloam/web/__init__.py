"""The live web table and the HTTP API. They draw and prompt, and know no rule set by name."""
