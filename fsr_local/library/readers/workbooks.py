"""Workbooks too large for anydoc, through calamine, which streams them but drops number formats."""

import io
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from fsr_local.library.readers.document import UnreadableError
from fsr_local.library.readers.packages import DAMAGED
from fsr_local.library.readers.tables import sheet
from fsr_local.text.blocks import page_mark
from fsr_local.text.sentences import one_line


def sheets(data: bytes) -> Iterator[str]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for entry in workbook.sheets_metadata:
            if entry.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(entry.name, load_merged_cells=False).to_python()
                yield page_mark(f"sheet {one_line(entry.name)}")
                yield sheet([[f"{v:.15g}" if isinstance(v, float) else str(v) for v in row] for row in rows])
    except CalamineError as error:
        raise UnreadableError(DAMAGED) from error
