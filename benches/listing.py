#!/usr/bin/env python3
"""Times listing a context's concepts from Python, beside the packages that are installed.

Peers are concepts, fcapy, caspailleur and odis-python from PyPI; their LCM needs scikit-learn
below 1.6. Times are CPU seconds of the call alone, with the context loaded. A dash is a peer that failed or
timed out.

Example:
    benches/listing.py mushroom.dat
"""

import argparse
import signal
import time
from collections.abc import Callable, Sized
from functools import partial

import polysem
from peers import format_run, print_row
from toolbox import Rows, Task, is_installed, time_peer, to_cross_table

Listing = Callable[[], Sized]


def prepare_arrays(rows: Rows, attribute_count: int) -> Listing:
    return polysem.Context(to_cross_table(rows, attribute_count)).concepts


def prepare_tuples(rows: Rows, attribute_count: int) -> Listing:
    context = polysem.Context(to_cross_table(rows, attribute_count))
    return lambda: list(context.iter_concepts())


def prepare_odis(rows: Rows, _: int) -> Listing:
    import odis

    attributes_by_object = {
        f"g{index}": [str(item) for item in row] for index, row in enumerate(rows)
    }
    return partial(odis.FormalContext.from_dict(attributes_by_object).concepts)


def prepare_caspailleur(rows: Rows, attribute_count: int) -> Listing:
    """Uses its fastest method, which lists only intents."""
    from bitarray import frozenbitarray
    from caspailleur.mine_equivalence_classes import list_intents_via_LCM

    return partial(
        list_intents_via_LCM, [frozenbitarray(row) for row in to_cross_table(rows, attribute_count)]
    )


def prepare_fcapy(algorithm: str, rows: Rows, attribute_count: int) -> Listing:
    from fcapy.algorithms import concept_construction
    from fcapy.context import FormalContext

    context = FormalContext(to_cross_table(rows, attribute_count))
    return lambda: list(getattr(concept_construction, algorithm)(context))


def prepare_concepts(rows: Rows, attribute_count: int) -> Listing:
    import concepts

    names = (
        [f"g{index}" for index in range(len(rows))],
        [str(item) for item in range(attribute_count)],
    )
    context = concepts.Context(*names, to_cross_table(rows, attribute_count))
    return lambda: context.lattice


METHODS: list[tuple[str, str, Callable[[Rows, int], Listing]]] = [
    ("polysem", "concepts", prepare_arrays),
    ("polysem", "iter_concepts", prepare_tuples),
    ("odis", "concepts", prepare_odis),
    ("caspailleur", "list_intents_via_LCM", prepare_caspailleur),
    ("fcapy", "lcm_skmine", partial(prepare_fcapy, "lcm_skmine")),
    ("fcapy", "close_by_one", partial(prepare_fcapy, "close_by_one")),
    ("concepts", "lattice", prepare_concepts),
]


def prepare_with_timeout(
    method: Callable[[Rows, int], Listing], seconds: float, rows: Rows, attribute_count: int
) -> Task:
    listing = method(rows, attribute_count)
    # The signal ends the process once it has had this much CPU time.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    return lambda: len(listing())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("context")
    parser.add_argument("--timeout", type=float, default=30, help="CPU seconds for each method")
    parser.add_argument("--only", action="append", metavar="CALL", help="time only this call")
    arguments = parser.parse_args()
    context = polysem.Context.load(arguments.context)
    rows = [row.nonzero()[0].tolist() for row in context.to_numpy()]
    print_row("Package", "Call", "Seconds")
    print_row("---", "---", "---:")
    for package, call, method in METHODS:
        if is_installed(package) and call in (arguments.only or [call]):
            peer = partial(prepare_with_timeout, method, arguments.timeout)
            run = time_peer(peer, rows, 100 * arguments.timeout, time.process_time)
            print_row(package, f"`{call}`", format_run(run, context.count()))


if __name__ == "__main__":
    main()
