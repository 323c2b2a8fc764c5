"""Tables as people save them: CSV or TSV with any delimiter, JSON, JSON Lines, workbooks and DataFrames."""

from bayestom.core.tabular.reading import distinct_cells, read_table
from bayestom.core.tabular.writing import TABLE_SUFFIXES, check_table_suffix, write_table

__all__ = [
    "TABLE_SUFFIXES",
    "check_table_suffix",
    "distinct_cells",
    "read_table",
    "write_table",
]
