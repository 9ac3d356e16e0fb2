from tests.campaign.fixtures import gloam, new  # noqa: F401
