from tests.campaign.fixtures import new  # noqa: F401
