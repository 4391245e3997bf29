"""The files that reference managers and bibliographic databases export."""
