"""Gloam keeps the light and dark side of a tabletop campaign."""

TYPE_CHECKING = False  # `typing` is loaded later, once `main` has made the garbage collector run less often
if TYPE_CHECKING:
    from gloam.campaign.library import Answer, Campaign, Log, Moves, Refusal, Reply, Standing

__all__ = ["Answer", "Campaign", "Log", "Moves", "Refusal", "Reply", "Standing"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command which needs no campaign starts without it.
    if name not in __all__:
        raise AttributeError(f"module 'gloam' has no attribute {name!r}")
    from gloam.campaign import library

    return getattr(library, name)
