"""The whole loop: hotkeyd finds the key, the feed announces it, and the readers take it over."""

import time

from support.flash_sale import FlashSale, rate


def test_readers_relieve_redis_for_good_and_still_see_writes(cleanup):
    sale = FlashSale(cleanup)
    cleanup.callback(lambda: print(sale.agent.log))
    onset = sale.begin()
    sale.wait_for("hot")
    load = rate(onset, sale.reading())

    sale.wait_for("cooled")
    cooled = sale.reading()
    # Long enough for a reader that had let go of the key to make it hot again.
    for price in (90, 80, 70):
        time.sleep(1)
        sale.change_price(price)

    assert rate(cooled, sale.reading()) <= 0.05 * load
    assert sale.events().count("hot") == 1
    assert sale.events()[-1] == "cooled"
