"""Replies, and the one filter that decides what each viewer may see."""
