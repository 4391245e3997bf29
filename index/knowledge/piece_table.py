"""A table of word pieces, and the two ways to cut a word into them."""

from itertools import count

from index.base.kernels import kernel


@kernel
class PieceTable:
    """Word pieces, numbered from 0. They are given one to a line."""

    def __init__(self, lines: str) -> None:
        self._numbers = dict(zip(lines.split("\n"), count()))

    def __contains__(self, piece: str) -> bool:
        return piece in self._numbers

    def cut_greedily(self, word: str, mark: str, max_length: int) -> list[int]:
        """Cut a word as WordPiece does, skipping any character that starts no piece.

        In the table, `mark` precedes the pieces that continue a word.
        """
        pieces, start = [], 0
        while start < len(word):
            for end in range(min(len(word), start + max_length), start, -1):
                if (piece := self._numbers.get(mark * (start > 0) + word[start:end])) is not None:
                    pieces.append(piece)
                    break
            start = end
        return pieces

    def cut_cheaply(self, run: str, costs: bytes, skip_cost: int, max_length: int) -> list[int]:
        """Return the pieces of least total cost, by Viterbi's algorithm."""
        best = [(0, 0, -1)]  # the cost so far, and the start and number of the last piece
        for end in range(1, len(run) + 1):
            choice = best[-1][0] + skip_cost, end - 1, -1
            for start in range(max(end - max_length, 0), end):
                if (number := self._numbers.get(run[start:end])) is not None:
                    choice = min(choice, (best[start][0] + costs[number], start, number))
            best.append(choice)
        pieces, end = [], len(run)
        while end:
            _, end, number = best[end]
            if number >= 0:
                pieces.append(number)
        return pieces[::-1]
