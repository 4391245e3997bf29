"""Recognises the text in pictures of pages, with Tesseract.

Only `recogniser` and `tesseract` can be imported without Pillow, which comes with the extra `ocr`.
"""
