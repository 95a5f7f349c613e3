"""Score a file of any length, on this machine's cores or on a Dask cluster."""

from paribus.bulk.files import score_file
from paribus.bulk.summary import Summary

__all__ = ["Summary", "score_file"]
