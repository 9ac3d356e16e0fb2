"""The Discord bot. Only `client`, `messages` and `registering` import discord.py."""
