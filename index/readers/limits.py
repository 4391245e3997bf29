"""Limits on what the readers accept. Files of records are streamed, and may be of any size."""

MB = 1_000_000

MAX_FILE_BYTES = 500 * MB
"""The largest PDF, DOCX or e-mail, which may be mostly pictures and attachments."""

MAX_TEXT_BYTES = 100 * MB
"""The largest text, Markdown or HTML file, or text of a PDF: about thirty long novels."""

MAX_RECORD_CHARACTERS = 50 * MB
"""The largest JSON value or table row, each of which is parsed whole."""

MAX_OFFICE_XML_BYTES = 200 * MB
"""The most XML that an office document or e-book may unpack to. 1,000 pages take about 20 MB."""

MAX_MSG_RTF_BYTES = 5 * MB
"""The largest compressed RTF body of an Outlook message. Unpacking it in Python is slow."""

MAX_SHEET_CELLS = 20_000_000
"""The most cells that a workbook's sheets may span, empty cells included."""

MAX_ZIP_MEMBERS = 100_000

MAX_ZIP_RATIO = 100
"""A ZIP's files may unpack to this many times its size, and so may their text."""

ZIP_ALLOWANCE_BYTES = 100 * MB
"""The size that any ZIP may unpack to, however small it is."""

MAX_GZIP_RATIO = 500
"""The most that a gzip file may expand. Text expands 3 to 10 times, logs 100, and a bomb 1,000."""

GZIP_ALLOWANCE_BYTES = 100 * MB
"""The size that any gzip file may unpack to, however small it is."""

MAX_HTML_DEPTH = 5000
"""The deepest nesting of HTML blocks. Parsing time is quadratic in it, and browsers stop at 512."""

MAX_XML_DEPTH = 200
"""The deepest nesting of XML. Documents reach about 30."""

MAX_XML_ELEMENTS = 3_000_000
"""The most elements of a record, or of an XML file that is one document. Each takes memory."""

MAX_XML_ENTITY_CHARACTERS = 200
"""The length at which an entity that an XML file declares is cut, so that none can multiply."""

MAX_FRONT_MATTER_CHARACTERS = 100_000
"""The longest front matter, since parsing YAML is slow. A longer block is read as text."""

MAX_FRONT_MATTER_DEPTH = 20
"""The deepest nesting of front matter. The time to parse YAML is quadratic in it."""

MAX_RENDERED_CHARACTERS = 5 * MB
"""A longer Markdown or LaTeX file is read with its markup, since 1 MB takes a second to render."""

MAX_RENDERED_BRACKETS = 30
"""A file keeps its markup if a paragraph has more brackets open, since each is tried as a link."""

MAX_PDF_PAGES = 50_000
"""The most pages of a PDF. A small file can claim any number, and each takes time."""

MAX_OCR_PAGES = 2_000
"""How many pages of a document are recognised, at seconds each. The rest are listed as unread."""

MAX_PICTURE_PIXELS = 150_000_000
"""The largest picture that is decoded. An A2 sheet at 600 dpi has 140 million pixels."""

MAX_OCR_PIXELS, MAX_OCR_SIDE = 16_000_000, 30_000
"""A page is scaled down to this area and length. A4 at 400 dpi fits."""

MAX_OCR_SECONDS = 600
"""The longest that Tesseract may take over a page, which is then listed as unread."""

MAX_ATTACHMENTS = 100
"""How many attachments of an e-mail are read. The rest are only named."""

MAX_ATTACHMENT_DEPTH = 3
"""The deepest nesting of attachments that is read. Each level is held in memory."""

MAX_TITLE_ROWS = 50
"""The number of rows at the top of a table that are searched for its header."""
