"""Queries, which read the campaign and build what one actor may see of it."""
