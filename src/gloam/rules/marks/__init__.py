"""Light, Grey and Dark souls: deeds leave marks, and the side that leads decides a character's powers."""
