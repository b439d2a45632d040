"""Small tables of events, and workbooks of them."""

import zipfile

import xlsxwriter

HEADER = ["doc_id", "code", "source", "target", "text"]


def event(number, source="Miners", target="Cabinet"):
    return [f"d{number}", "141", source, target, f"{source} picketed {target} on day {number}."]


def table(*numbers):
    return [HEADER, *map(event, numbers)]


def workbook(path, sheets, hidden=(), merged=()):
    """`merged` are ranges of the first sheet, which keep the value of their first cell."""
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
            else:
                sheet.activate()
        for top, left, *end in merged:
            book.worksheets()[0].merge_range(
                top, left, *end, next(iter(sheets.values()))[top][left]
            )
    return path


def open_document(path, rows):
    """A cell of None is covered by the one above it."""

    def cell(value, below):
        if value is None:
            return "<table:covered-table-cell/>"
        span = ' table:number-rows-spanned="2"' * (below is None)
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string"{span}>{text}</table:table-cell>'

    blank = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell, row, below))}</table:table-row>"
        for row, below in zip(rows, [*rows[1:], rows[0]], strict=True)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Events">{blank}{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path
