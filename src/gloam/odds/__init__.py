"""Forecasts: the dice are enumerated through the same rule code that runs play."""
