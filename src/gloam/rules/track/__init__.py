"""Tracks: whole systems that are written in TOML."""
