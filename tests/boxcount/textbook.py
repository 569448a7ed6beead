"""Ways to draw the shapes that textbooks give with a dimension. accuracy.py measures them."""

import numpy as np

CANTOR = np.array([1, 0, 1], bool)
DUST = np.outer(CANTOR, CANTOR)
DUST_3D = np.multiply.outer(DUST, CANTOR)
CROSS = (np.indices((3, 3)) == 1).any(0)
SALTIRE = np.indices((3, 3)).sum(0) % 2 == 0
TETRAHEDRON = np.indices((2, 2, 2)).sum(0) % 2 == 0

KOCH = np.array([0, 1, 1.5 + 0.866j, 2]) / 3
QUADRATIC_KOCH = np.array([0, 1, 1 + 1j, 2 + 1j, 2]) / 3
SAUSAGE = np.array([0, 1, 1 + 1j, 2 + 1j, 2, 2 - 1j, 3 - 1j, 3]) / 4


def plane_points(numbers):
    return np.stack([numbers.real, numbers.imag], 1)


def refined(corners, bumps, levels):
    """A path, each of whose steps is replaced by `bumps` again and again."""
    curve = np.array(corners, complex)
    for _ in range(levels):
        curve = np.append(curve[:-1, None] + np.diff(curve)[:, None] * bumps, curve[-1])
    return plane_points(curve)


def joined(points):
    """With more between them, at most a pixel apart."""
    places = np.append(0, np.ceil(abs(np.diff(points, axis=0)).max(1) + 1e-9).cumsum())
    return np.stack([np.interp(np.arange(places[-1] + 1), places, x) for x in points.T], 1)


def hexaflake(levels):
    centres = np.append(0, np.exp(1j * np.pi / 3 * np.arange(6)))
    points = centres
    for _ in range(levels - 1):
        points = (points / 3 + centres[:, None] * 2 / 3).ravel()
    return plane_points(points) / 2


def dragon(levels):
    curve = np.array([0, 1], complex)
    for _ in range(levels):
        curve = np.append(curve, curve[-1] + (curve[-2::-1] - curve[-1]) * 1j)
    return plane_points(curve)


def hilbert(levels):
    curve = np.zeros(1, complex)
    for side in 2 ** np.arange(levels):
        mirrored = 1j * curve.conj()
        last = 2 * side - 1 + (side - 1) * 1j - mirrored
        curve = np.concatenate([mirrored, curve + side * 1j, curve + side * (1 + 1j), last])
    return plane_points(curve)


def percolation(rng, levels, kept):
    """Each square keeps each of its quarters with a chance of `kept`."""
    mask = np.ones((4, 4), bool)
    for _ in range(levels - 2):
        mask = mask.repeat(2, 0).repeat(2, 1)
        mask &= rng.random(mask.shape) < kept
    return mask


def brownian(rng, count, hurst):
    frequencies = np.arange(1, 2 * count + 1)
    spectrum = frequencies ** -(hurst + 0.5) * np.exp(2j * np.pi * rng.random(2 * count))
    return np.fft.irfft(np.append(0, spectrum))[:count]


def weierstrass(rng, count, hurst):
    frequencies = 1.5 ** np.arange(np.log(count) // np.log(1.5))[:, None]
    turns = frequencies * np.arange(count) / count + rng.random(frequencies.shape)
    return (frequencies**-hurst * np.cos(2 * np.pi * turns)).sum(0)


def henon(rng, count):
    x, y = rng.uniform(-0.1, 0.1, (2, count))
    for _ in range(60):
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
    return np.stack([x, y], 1)
