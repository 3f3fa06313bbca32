"""The deals that an operator really dealt, tallied apart for each deck and each way of revealing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from fairdeal.server.audit.dealt import FirstShuffle

from .deck import describe
from .sample import LEAST_SHUFFLES, Sample, Tally


def tally(deals: Iterable[FirstShuffle]) -> dict[Sample, Tally]:
    """The largest sample comes first."""
    tallies: dict[Sample, Tally] = defaultdict(Tally)
    waiting: dict[Sample, list[list[int]]] = defaultdict(list)
    for deal in deals:
        sample = Sample("Deals from the log", describe(deal.deck["cards"], deal.deck["copies"]), deal.reveal)
        orders = waiting[sample]
        orders.append(deal.order)
        if len(orders) == sample.batch_size:
            tallies[sample].add(sample.tally(waiting.pop(sample)))
    for sample, orders in waiting.items():
        # A log may hold hundreds of decks that are too rare to judge, and each one's tables are large.
        enough = sample in tallies or len(orders) >= LEAST_SHUFFLES
        tallies[sample].add((sample if enough else replace(sample, checks=())).tally(orders))
    return dict(sorted(tallies.items(), key=lambda item: -item[1].sound))
