from tests.support.client import dealer, keys

__all__ = ["dealer", "keys"]
