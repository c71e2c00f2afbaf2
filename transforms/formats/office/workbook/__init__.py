"""Excel workbooks, which are written back as workbooks."""
