import numba
import pytest

from paribus.explain_core.utils.compiled import compiled


def _double(number):
    return 2 * number


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_written_anew(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    compiled(_double, "int64(int64)")
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert compiled(_double, "int64(int64)")(4) == 8
    assert compiled(_double, "int64(int64)").stats.cache_hits
