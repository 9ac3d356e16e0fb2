from tests.in_process import gloam  # noqa: F401
