"""Draws chest-like images from soft shapes. Coordinates run from -1 to 1, downwards and to the patient's left."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Anatomy:
    """What stays the same over a patient's studies."""

    width: float
    height: float
    heart: float
    ribs: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Anatomy":
        width, height, heart = random.normal(1, (0.04, 0.04, 0.07))
        return cls(width, height, heart, random.uniform(0, 2 * np.pi))


class Film:
    """One exposure: the patient stands a little differently each time."""

    def __init__(self, size: int, anatomy: Anatomy, random: np.random.Generator) -> None:
        y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j].astype(np.float32)
        tilt, across, down = random.normal(0, (0.025, 0.02, 0.02)).tolist()
        self.x, self.y = (x + tilt * y + across) / float(anatomy.width), (y - tilt * x + down) / float(anatomy.height)
        self.anatomy, self.random = anatomy, random

    def oval(self, x: float, y: float, width: float, height: float, edge: float = 0.06) -> np.ndarray:
        return _step(1 - np.hypot((self.x - x) / width, (self.y - y) / height), edge)

    def mottle(self, cells: int) -> np.ndarray:
        import cv2

        return cv2.resize(self.random.normal(size=(cells, cells)), self.x.shape, interpolation=cv2.INTER_CUBIC)

    def patch(self, x: float, y: float, severity: float) -> np.ndarray:
        radius = 0.12 + 0.14 * severity
        return 0.42 * severity * self.oval(x, y, radius, radius, 0.35) * (1 + 0.35 * self.mottle(22))

    def fluid(self, wall: np.ndarray, severity: float) -> np.ndarray:
        """It climbs towards the chest wall, which blunts the angle."""
        return _step(self.y - (0.62 - 0.34 * severity - 0.22 * wall.clip(0, 1) ** 2), 0.04) * (severity > 0)

    def develop(self, density: np.ndarray) -> np.ndarray:
        density = density + 0.012 * self.mottle(6) + self.random.normal(0, 0.012, density.shape)
        return np.rint(density.clip(0, 1) ** self.random.uniform(0.88, 1.12) * 255).astype(np.uint8)


def frontal(film: Film, severity: dict[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """The image and its lung mask."""
    x, y, side = film.x, film.y, film.random.choice([-1, 1])
    body = np.maximum.reduce(
        [film.oval(0, 0.35, 0.88, 1.35), film.oval(0, -0.62, 1.1, 0.26), film.oval(0, -1, 0.24, 0.4)]
    )
    domes = np.maximum(film.oval(-0.3, 0.86, 0.5, 0.44), film.oval(0.32, 0.92, 0.5, 0.44))
    fields = np.maximum(film.oval(-0.39, 0.22, 0.34, 0.95), film.oval(0.39, 0.22, 0.34, 0.95)) * _step(0.74 - y, 0.03)
    heart = film.oval(0.1, 0.3, 0.25 * film.anatomy.heart * (1 + 0.6 * severity["cardiomegaly"]), 0.29)
    lungs = fields * (1 - domes) * (1 - heart)
    air = lungs * (1 - film.fluid(np.abs(x) / 0.72, severity["effusion"]) * (x * side > 0))
    ribs = _step(np.sin(26 * (y - 0.45 * x**2) + film.anatomy.ribs) - 0.35, 0.4) * fields
    clavicles = _step(0.025 - np.abs(y + 0.52 + 0.2 * np.abs(x)), 0.015) * _step(0.62 - np.abs(x), 0.05)
    vessels = 0.03 * film.mottle(28) + 0.1 * (
        film.oval(-0.18, -0.02, 0.12, 0.2, 0.6) + film.oval(0.2, -0.06, 0.1, 0.17, 0.6)
    )
    opacity = film.patch(film.random.choice([-0.42, 0.42]), film.random.uniform(-0.3, 0.1), severity["opacity"])
    density = body * (0.62 + 0.1 * _step(0.07 - np.abs(x), 0.03) + 0.08 * heart + 0.07 * (ribs + clavicles))
    return film.develop(0.04 + density + air * (vessels + opacity - 0.44)), lungs > 0.5


def lateral(film: Film, severity: dict[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """The patient faces left. Only this view shows the space behind the heart."""
    x, y = film.x, film.y
    lungs = film.oval(0, 0.18, 0.56, 0.9) * (1 - film.oval(-0.18, 0.95, 0.8, 0.5)) * _step(0.76 - y, 0.03)
    heart = film.oval(-0.28, 0.28, 0.22 * film.anatomy.heart * (1 + 0.35 * severity["cardiomegaly"]), 0.28)
    air = lungs * (1 - 0.8 * heart) * (1 - film.fluid(x / 0.56, severity["effusion"]))
    spine = _step(0.07 - np.abs(x - 0.46 + 0.2 * y**2), 0.02) * (0.75 + 0.25 * np.sin(38 * y + film.anatomy.ribs))
    shadows = film.patch(0.18, 0.3, severity["retrocardiac"]) + film.patch(0, -0.25, 0.5 * severity["opacity"])
    density = film.oval(0, 0.3, 0.72, 1.35) * (0.62 + 0.14 * spine)
    return film.develop(0.04 + density + air * (0.03 * film.mottle(28) + shadows - 0.4)), lungs * (1 - heart) > 0.5


def _step(values: np.ndarray, edge: float) -> np.ndarray:
    return (1 + np.tanh(values / edge)) / 2
