"""Read tables from files as people really save them.

`sources` opens a file. One module per format cuts it into blocks of cells, and `layout` finds the table
among titles and empty rows. `survey` tries the ways of reading a column, `kinds` chooses among them, and
`columns` converts it. `tables` joins these steps.
"""

from paribus.reading.names import find_column
from paribus.reading.options import ReadOptions
from paribus.reading.tables import read_batches, read_table

__all__ = ["ReadOptions", "find_column", "read_batches", "read_table"]
