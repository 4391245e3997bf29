"""Numbers in front matter, where a postcode or a version only looks like one."""


def typed_number(spelling: str) -> int | float | str:
    """Return a number if it prints back the same, and otherwise the text, as for 01234 or 1.10."""
    for kind in (int, float):
        try:
            if str(number := kind(spelling)) == spelling and spelling[-1].isdigit():
                return number
        except ValueError:
            continue
    return spelling
