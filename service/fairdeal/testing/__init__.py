"""For testing a game: a throwaway service, and seeds that give the cards that a test wants."""

from .service import Service

__all__ = ["Service"]
