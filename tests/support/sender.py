"""Sends deliveries from a process of its own, where the stand-in's threads cannot hold it up."""

import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from multiprocessing import get_context

AT_ONCE = 8


def send_deliveries(url, deliveries):
    """How many got each status, and the seconds that they took."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_send_all, url.removeprefix("http://"), deliveries).result()


def _send_all(address, deliveries):
    def send(delivery):
        with closing(HTTPConnection(address)) as connection:
            connection.request("POST", "/webhooks/github", *delivery)
            return connection.getresponse().status

    with ThreadPoolExecutor(AT_ONCE) as pool:
        start = time.perf_counter()
        statuses = Counter(pool.map(send, deliveries))
        return statuses, time.perf_counter() - start
