"""The Dark Side Score, after a Star Wars conversion for fifth edition."""
