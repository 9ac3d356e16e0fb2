"""Light and Dark Side Points, after a set of house rules for Star Wars d20."""
