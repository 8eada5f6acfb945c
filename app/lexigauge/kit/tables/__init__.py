"""The one reader and writer of tables: CSV, TSV, JSON Lines and xlsx."""

from lexigauge.kit.tables.formats import Format, format_of
from lexigauge.kit.tables.limits import TableLimits
from lexigauge.kit.tables.reader import load_file, read_table
from lexigauge.kit.tables.table import Table
from lexigauge.kit.tables.writer import write_table

__all__ = ["Format", "Table", "TableLimits", "format_of", "load_file", "read_table", "write_table"]
