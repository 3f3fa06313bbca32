"""Measures the battery's false alarm rate, and how evenly each test's p-values are spread.

python -m tests.stats.calibration --runs 1000 --shuffles 2400 [--deck D] [--copies C] [--reveal R] [--numpy]
"""

import argparse
from collections import defaultdict

import numpy as np
from scipy import stats

from fairdeal.games.decks import DECKS
from fairdeal.stats.dealer import SHUFFLES
from fairdeal.stats.deck import describe
from tests.stats.controls import seeded_report


def numpy_shuffle(seed):
    """A fair shuffle that is quicker than ours, and owes it nothing."""
    source, ready = np.random.default_rng(seed), defaultdict(list)

    def shuffle(size, *seeds):
        if not ready[size]:
            ready[size] = source.permuted(np.tile(np.arange(size), (1000, 1)), axis=1).tolist()
        return ready[size].pop()

    return shuffle


def measure(shuffle, runs, shuffles, **options):
    """How many runs failed, and each test's p-values. Run k has seed k."""
    alarms, p_values = 0, defaultdict(list)
    for seed in range(runs):
        report = seeded_report(shuffle, shuffles, seed, **options)
        alarms += report.verdict == "fail"
        for section in report.sections:
            for result in section.results:
                if result.finding:
                    p_values[section.sample.deck.size, result.check.name].append(result.finding.p)
    return alarms, p_values


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=2400)
    parser.add_argument("--deck", choices=DECKS, default="standard")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--reveal", choices=SHUFFLES, default="seed")
    parser.add_argument("--numpy", action="store_true", help="use NumPy's shuffle")
    given = parser.parse_args()
    shuffle = numpy_shuffle(0) if given.numpy else SHUFFLES[given.reveal]
    deck = describe(DECKS[given.deck], given.copies)
    alarms, p_values = measure(shuffle, given.runs, given.shuffles, deck=deck, reveal=given.reveal)

    print(
        f"{'cards':>5} {'test':<20} {'p<0.1':>8} {'p<0.01':>8} {'p<0.001':>8}  uniform (Kolmogorov–Smirnov p)"
    )
    for (size, name), p in p_values.items():
        tails = " ".join(f"{np.mean(np.less(p, level)):8.4f}" for level in (0.1, 0.01, 0.001))
        print(f"{size:>5} {name:<20} {tails}  {stats.kstest(p, 'uniform').pvalue:.3f}")
    low, high = stats.binomtest(alarms, given.runs).proportion_ci()
    print(f"{alarms} of {given.runs} runs failed: {alarms / given.runs:.2%} (95%: {low:.2%} to {high:.2%})")


if __name__ == "__main__":
    main()
