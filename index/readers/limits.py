"""How much the readers take in. Files of records are streamed, and may be of any size."""

MB = 1_000_000

MAX_FILE_BYTES = 500 * MB
"""A PDF, DOCX or e-mail, which may be mostly pictures and attachments."""

MAX_TEXT_BYTES = 100 * MB
"""A text, Markdown or HTML file, or the text of a PDF: some thirty long novels."""

MAX_RECORD_CHARACTERS = 50 * MB
"""A JSON value or a table row, each of which is parsed whole."""

MAX_OFFICE_XML_BYTES = 200 * MB
"""The unpacked text parts of an office document or e-book. A thousand pages take about 20 MB."""

MAX_MSG_RTF_BYTES = 5 * MB
"""The packed RTF body of an Outlook message that has no other. It is unpacked in Python."""

MAX_SHEET_CELLS = 20_000_000
"""In the rectangles that the sheets of a workbook span, empty cells included."""

MAX_ZIP_MEMBERS = 100_000

MAX_ZIP_RATIO = 100
"""For the unpacked files of a ZIP together, and again for their text."""

ZIP_ALLOWANCE_BYTES = 100 * MB
"""What any ZIP may unpack to, however small it is."""

MAX_GZIP_RATIO = 500
"""Text packs 3 to 10 times, repetitive logs up to 100 times, and a gzip bomb 1,000 times."""

GZIP_ALLOWANCE_BYTES = 100 * MB
"""What any gzip file may unpack to, however small it is."""

MAX_HTML_DEPTH = 5000
"""Parsing takes time quadratic in the nesting of blocks. Browsers stop nesting at 512."""

MAX_FRONT_MATTER_CHARACTERS = 100_000
"""Parsing YAML is slow. A longer block is read as part of the text."""

MAX_FRONT_MATTER_DEPTH = 20
"""Parsing YAML takes time quadratic in the nesting of brackets."""

MAX_RENDERED_CHARACTERS = 5 * MB
"""Markdown and LaTeX render at about 1 MB a second. A longer file is read with its markup."""

MAX_RENDERED_BRACKETS = 30
"""Open at once in a paragraph, each of which is tried as a link. With more, the markup stays."""

MAX_PDF_PAGES = 50_000
"""A small file can claim any number of pages, and each takes time."""

MAX_ATTACHMENTS = 100
"""How many attachments of an e-mail are read. The rest are only named."""

MAX_ATTACHMENT_DEPTH = 3
"""Files attached to attached files. Each level is held in memory."""

MAX_TITLE_ROWS = 50
"""How far down a table its header is looked for."""
