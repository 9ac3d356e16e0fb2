"""Dark Side Points by rank: too many consume a character, and the way back has a price."""
