import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from paribus.explain_core.utils.caching import Cache


def test_the_least_recently_used_value_goes_first():
    cache = Cache(2)
    for key in "abac":
        cache.get(key, key.upper)
    assert [cache.find(key) for key in "abc"] == ["A", None, "C"]
    assert pickle.loads(pickle.dumps(cache)).find("a") is None


def test_concurrent_readers_share_one_computation():
    cache, calls, together = Cache(1), [], Barrier(6)

    def compute():
        calls.append(sum(range(500_000)))
        return len(calls)

    def read(_):
        together.wait()
        return cache.get("key", compute)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(read, range(6))) == [1] * 6


def test_a_failure_is_not_kept():
    cache = Cache(1)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    assert cache.get("key", lambda: 2) == 2
