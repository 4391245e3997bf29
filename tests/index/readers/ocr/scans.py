"""Small scans for the tests, drawn from PDFs."""

import io
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image

from tests.index.readers.odd_folder import pdf_bytes

OTTERS = [
    "The otter hunts along the river bank at dusk",
    "and sleeps under the roots of the old willow.",
]
BEES = [
    "The beekeeper lifts the frames from the hive",
    "and takes the honey before the autumn rain.",
]


def scan(lines=OTTERS, turn=0, dpi=200):
    """A slip of paper with these lines, turned anticlockwise."""
    with closing(pdfium.PdfDocument(pdf_bytes([lines]))) as pdf:
        crop = 20, 792 - 90 - 14 * len(lines), 250, 0
        picture = pdf[0].render(dpi / 72, crop=crop, grayscale=True).to_pil().copy()
    return picture.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def saved(format, first, *others, **options):
    options |= (
        {"save_all": True, "append_images": [each.copy() for each in others]} if others else {}
    )
    first.copy().save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def scanned_pdf(*pictures):
    return saved("pdf", *pictures, resolution=200, quality=90)


def merged(*pdfs):
    with closing(pdfium.PdfDocument.new()) as whole:
        for each in pdfs:
            with closing(pdfium.PdfDocument(each)) as part:
                whole.import_pages(part)
        whole.save(stream := io.BytesIO())
    return stream.getvalue()


def holiday_photo(name="china.jpg"):
    from sklearn.datasets import load_sample_image

    return Image.fromarray(load_sample_image(name))
