"""Bringing a party in from other programs, and taking the story out."""
