"""Running a resolved command against the state of a campaign."""
