"""Pictures of runs and of their results."""

from course_lib.draw.flow import flow
from course_lib.draw.loads import loads
from course_lib.draw.picture import Picture
from course_lib.draw.table import Table, table

__all__ = ["Picture", "Table", "flow", "loads", "table"]
