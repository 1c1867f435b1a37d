import pytest
import xlsxwriter


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file exactly as given, line ends included."""

    def save(content):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Writes a sheet of rows for each keyword."""

    def save(**sheets):
        path = tmp_path / "mine.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return path

    return save
