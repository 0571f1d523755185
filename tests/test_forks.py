"""`validate` in a worker whose parent used polars itself, and never imported rocaudit."""

import subprocess
import sys

import pytest

PROGRAM = """
import multiprocessing
import polars as pl

def run():
    import rocaudit.api.forks

    rocaudit.api.forks._PATIENCE_SECONDS = 1
    try:
        rocaudit.validate({"y": [0, 0, 1, 1], "a": [1, 3, 2, 4]}, label="y", scores="a")
    except rocaudit.InputError as error:
        return error

pl.read_csv(b"a,b\\n1,2\\n")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(run).get(120))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_pool_that_was_forked_after_the_callers_own_use_of_polars_is_refused():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert 'get_context("spawn")' in ran.stdout
