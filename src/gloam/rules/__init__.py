"""The rule sets. All rule arithmetic lives here."""
