"""The values that a chart stores, in a workbook, a document or a presentation."""

from .markup import NUMBER, Element, local

NUMBER_CACHES = ("numCache", "numLit", "numDim")


def point_text(point: Element) -> str:
    return point.findtext("{*}v") or point.text or ""


def remove_replaced_numbers(cache: Element) -> None:
    """A series of numbers cannot hold a token, so such a point becomes a gap."""
    for point in list(cache.iter("{*}pt")):
        if not (NUMBER.fullmatch(text := point_text(point).strip()) or text == "#N/A"):
            point.getparent().remove(point)


def chart_table(chart: Element) -> list[str]:
    """A column for the categories, and one for each series."""
    columns: dict[tuple[str, tuple[tuple[int, str], ...]], None] = {}
    names = (name.text or "" for name in chart.iterfind(".//{*}series/{*}tx//{*}v"))
    for cache in dict.fromkeys(point.getparent() for point in chart.iter("{*}pt")):
        lineage = {local(element): element for element in cache.iterancestors()}
        name = next(names, "") if "numDim" in lineage else ""
        if "ser" in lineage and lineage.keys() & {"val", "yVal"}:
            name = " ".join(v.text or "" for v in lineage["ser"].iterfind("{*}tx//{*}v"))
        if not lineage.keys() >= {"ser", "tx"}:
            points = ((int(p.get("idx", 0)), point_text(p)) for p in cache.iterchildren("{*}pt"))
            columns[name, tuple(points)] = None
    rows = {-1: {column: name for column, (name, _) in enumerate(columns)}}
    for column, (_, texts) in enumerate(columns):
        for index, text in texts:
            rows.setdefault(index, {})[column] = text
    return markdown_table([rows[index] for index in sorted(rows)])


def markdown_table(rows: list[dict[int, str]]) -> list[str]:
    """Each row has its texts by column."""
    columns = sorted({column for row in rows for column in row})
    cells = (
        [" ".join(row.get(n, "").split()).replace("|", r"\|") for n in columns] for row in rows
    )
    lines = [f"| {' | '.join(texts)} |" for texts in cells]
    return [lines[0], "|" + " --- |" * len(columns), *lines[1:]] if columns else []
