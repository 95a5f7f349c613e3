"""Read tables from files as people really save them.

`sources` opens a file. `delimited`, `json_lines` and `workbook` cut it into blocks of cells, and `layout`
finds the table among titles and totals. `survey` tries the ways of reading a column, `kinds` chooses one,
and `columns` converts it. `stored` reads the formats whose columns have types. `frames` joins the steps.
"""

from paribus.reading.notes import Fix, Note, ReadError, ReadingWarning
from paribus.reading.options import ReadOptions
from paribus.reading.tables import read_batches, read_table

__all__ = ["Fix", "Note", "ReadError", "ReadOptions", "ReadingWarning", "read_batches", "read_table"]
