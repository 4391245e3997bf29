"""The gradient of the symmetric InfoNCE loss, by which word and subword vectors are trained."""

import numpy as np

from index.base.arrays import Matrix


def contrastive_gradient(sums: Matrix, temperature: float, centred: bool = False) -> Matrix:
    """Return the gradient of the loss with respect to `sums`.

    Each row of the first half should be closest by cosine to its partner in the second half, and
    the reverse. With `centred`, the mean direction is subtracted first and treated as a constant.
    """
    lengths = np.sqrt(np.vecdot(sums, sums)).clip(1e-9)[:, None]
    directions = sums / lengths
    if centred:
        gradient = contrastive_gradient(directions - directions.mean(axis=0), temperature)
    else:
        left, right = np.split(directions, 2)
        odds = np.exp((left @ right.T - 1) / temperature)
        errors = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0, keepdims=True)
        errors[np.diag_indices_from(errors)] -= 2
        gradient = np.vstack([errors @ right, errors.T @ left])
    gradient -= directions * np.vecdot(gradient, directions)[:, None]
    gradient /= lengths
    return gradient
