"""Read tables from files as people really save them.

`sources` opens a file. One module per format cuts it into blocks of cells, and `layout` finds the table
among titles and empty rows. `kinds` decides what each column holds, and `tables` joins these steps.
"""

from paribus.reading.names import find_column
from paribus.reading.options import ReadOptions
from paribus.reading.tables import read_batches, read_table

__all__ = ["ReadOptions", "find_column", "read_batches", "read_table"]
