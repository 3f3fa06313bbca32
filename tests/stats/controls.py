"""Shuffles that are known to be bad, and seeded runs of the battery on any shuffle."""

import random
import time

from fairdeal.games.decks import DECKS
from fairdeal.protocol.shuffle import Stream, blocks, fisher_yates
from fairdeal.stats import battery, report
from fairdeal.stats.dealer import Seeds
from fairdeal.stats.deck import describe

STANDARD = describe(DECKS["standard"], 1)


def seeded_series(seed):
    source = random.Random(seed)

    def fresh():
        return source.randbytes(32).hex()

    return [Seeds("server", fresh(), fresh), Seeds("client", fresh())]


def seeded_report(shuffle, shuffles, seed=0, deck=STANDARD, reveal="seed"):
    batches = battery.plan(deck, reveal, shuffle, seeded_series(seed), shuffles)
    return report.judge("generated", battery.run(batches, workers=1))


def _below(server_seed, client_seed):
    return Stream(server_seed.encode(), client_seed.encode()).below


def sattolo(size, *seeds):
    below = _below(*seeds)
    return fisher_yates(range(size), lambda n: below(n - 1))


def never_index_0(size, *seeds):
    below = _below(*seeds)
    return fisher_yates(range(size), lambda n: 1 + below(n - 1))


def any_index(size, *seeds):
    below = _below(*seeds)
    return fisher_yates(range(size), lambda n: below(size))


def one_byte_modulo_n(size, server_seed, client_seed):
    stream = (byte for block in blocks(server_seed.encode(), client_seed.encode()) for byte in block)
    return fisher_yates(range(size), lambda n: next(stream) % n)


def seeded_by_the_second(size, *seeds):
    return fisher_yates(range(size), random.Random(int(time.time())).randrange)


def deaf_to_the_client(size, server_seed, client_seed):
    return fisher_yates(range(size), _below(server_seed, ""))


def deaf_to_the_server(size, server_seed, client_seed):
    return fisher_yates(range(size), _below("", client_seed))
