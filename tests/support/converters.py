"""Turns Markdown into a PDF and a Word document, as a report's author would."""

import io

import docx
import pymupdf
from lxml import html
from markdown_it import MarkdownIt

_STYLE = "pre { white-space: pre-wrap; font-size: 9pt } td, th { border: 1px solid; padding: 3px }"


def _as_html(markdown):
    return MarkdownIt("commonmark", {"breaks": True}).enable("table").render(markdown)


def as_pdf(markdown):
    story, data = pymupdf.Story(_as_html(markdown), user_css=_STYLE), io.BytesIO()
    writer, paper, more = pymupdf.DocumentWriter(data), pymupdf.paper_rect("a4"), True
    while more:
        page = writer.begin_page(paper)
        more, _ = story.place(pymupdf.Rect(50, 50, paper.width - 50, paper.height - 50))
        story.draw(page)
        writer.end_page()
    writer.close()
    return data.getvalue()


def as_docx(markdown):
    made, data = docx.Document(), io.BytesIO()
    for block in html.fragment_fromstring(_as_html(markdown), create_parent="div"):
        if block.tag == "table":
            table = made.add_table(0, len(block.find(".//tr")))
            for row in block.iter("tr"):
                for cell, given in zip(table.add_row().cells, row, strict=True):
                    cell.text = given.text_content()
            continue
        paragraph = made.add_paragraph()
        # Word cuts text into runs wherever it was edited, in the middle of values too.
        text = block.text_content().strip("\n")
        for at in range(0, len(text), 7):
            paragraph.add_run(text[at : at + 7])
    made.core_properties.title = markdown.partition("\n")[0].lstrip("# ")
    made.save(data)
    return data.getvalue()
