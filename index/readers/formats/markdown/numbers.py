"""Numbers in front matter, where a postcode or a version only looks like one."""


def typed_number(spelling: str) -> int | float | str:
    """The number only if it is written back the same, which 01234 and 1.10 are not."""
    for kind in (int, float):
        try:
            if str(number := kind(spelling)) == spelling and spelling[-1].isdigit():
                return number
        except ValueError:
            continue
    return spelling
