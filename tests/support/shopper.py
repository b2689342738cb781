"""An application process: reads one price through the example reader, some 2,000 times a second.

It starts at a line on standard input, and prints the time and the price whenever that changes.
"""

import sys
import time

from hot_key_reader import HotKeyReader
from remedies import price

if __name__ == "__main__":
    url, feed_url, product = sys.argv[1:]
    reader, last = HotKeyReader(url, feed_url), None
    sys.stdin.readline()
    while True:
        started = time.monotonic()
        for _ in range(10):
            if (seen := price(reader, int(product))) != last:
                print(time.monotonic(), seen, flush=True)
                last = seen
        time.sleep(max(0, started + 0.005 - time.monotonic()))
