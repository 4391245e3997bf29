"""The gradient of the symmetric InfoNCE loss, by which word and subword vectors are trained."""

import numpy as np

from index.base.arrays import Matrix


def contrastive_gradient(sums: Matrix, temperature: float, centred: bool = False) -> Matrix:
    """Each row of the first half should pick out its twin in the second by cosine, and the reverse.

    `centred` compares the directions less their mean, which is held constant.
    """
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    directions = sums / lengths
    if centred:
        gradient = contrastive_gradient(directions - directions.mean(axis=0), temperature)
    else:
        left, right = np.split(directions, 2)
        odds = np.exp((left @ right.T - 1) / temperature)
        errors = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0, keepdims=True)
        errors[np.diag_indices_from(errors)] -= 2
        gradient = np.vstack([errors @ right, errors.T @ left])
    gradient -= directions * np.einsum("ij,ij->i", gradient, directions)[:, None]
    gradient /= lengths
    return gradient
