"""Records into tables, graph files and the HTML report. Everything here takes one record or an iterable of them."""

from .formats import FORMATS, format_of, save, write
from .frames import to_networkx, to_pandas
from .html_report import Report, report
from .output_files import atomic_output

__all__ = ["FORMATS", "Report", "atomic_output", "format_of", "report", "save", "to_networkx", "to_pandas", "write"]
