"""Items as people save them: CSV, TSV, JSON lines or a folder of text files, read a row at a time."""

from garrison.classify.tables.opening import open_table
from garrison.classify.tables.table import Table

__all__ = ["Table", "open_table"]
