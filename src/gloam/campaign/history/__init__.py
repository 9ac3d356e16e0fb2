"""Undo, corrections and verification."""
