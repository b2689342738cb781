"""./dev bench feed: how fast, and how far, the feed and the example reader relieve Redis."""

import statistics
import time
from contextlib import ExitStack

from support.flash_sale import SHOPPERS, FlashSale, rate

STEP = 0.1
SECONDS = 10
WRITES = 50


def main():
    with ExitStack() as cleanup:
        sale = FlashSale(cleanup)
        onset = sale.begin()
        sale.wait_for("hot")
        readings = [sale.reading()]
        while readings[-1].time < onset.time + SECONDS:
            time.sleep(STEP)
            readings.append(sale.reading())
        delays = [1000 * delay for price in range(WRITES) for delay in sale.change_price(price)]

    load = rate(onset, readings[0])
    # Relief counts from the end of the first step after which the load never came back.
    steps = range(1, len(readings))
    busy = [step for step in steps if rate(readings[step - 1], readings[step]) > 0.05 * load]
    relieved = max(busy, default=0) + 1
    if relieved >= len(readings) - 1:
        raise SystemExit(f"Redis's load was not down by 95% {SECONDS} s after the onset")
    left = rate(readings[relieved], readings[-1])
    print(f"Flash sale: {SHOPPERS} reader processes, {load:,.0f} requests/s on one key")
    print(f"Onset to hot         {readings[0].time - onset.time:.2f} s")
    print(f"Onset to 95% relief  {readings[relieved].time - onset.time:.2f} s (steps of {STEP} s)")
    print(f"Relief               {1 - left / load:.2%} ({left:.1f} requests/s left at {SECONDS} s)")
    print(
        f"Write to reader      median {statistics.median(delays):.1f} ms, "
        f"worst {max(delays):.1f} ms ({WRITES} writes; each reader reads every 5 ms)"
    )


if __name__ == "__main__":
    main()
