"""Sheets that people fill in: what each row held, what was edited, and bringing the edits back."""
