"""What ratings must be like for a measure to learn from them."""

from index.base.arrays import Vector
from index.base.errors import SearcherError

MIN_PAIRS = 2


def check_ratings(ratings: Vector) -> None:
    """Refuse ratings that nothing can be learned from."""
    if len(ratings) < MIN_PAIRS:
        raise SearcherError(
            f"training needs at least {MIN_PAIRS} rated pairs, not {len(ratings)}. Rate more pairs"
        )
    if len(outside := ratings[~((ratings >= 0) & (ratings <= 1))]):
        raise SearcherError(f"the rating {outside[0]:g} is not between 0 and 1. Scale the ratings")
    if ratings.min() == ratings.max():
        raise SearcherError(
            f"every pair is rated {ratings[0]:g}, so there is nothing to learn. "
            "Rate both alike and unlike pairs"
        )
