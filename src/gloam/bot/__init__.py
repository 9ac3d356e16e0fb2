"""The Discord bot. Only `client` and `delivery` import discord.py; the rest runs in worker threads."""
