"""What stands in for the rest of the party in a forecast."""

from gloam.engine.outlook import Outlook


class PartyOutlook(Outlook):
    pass
