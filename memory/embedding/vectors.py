"""What an embedder is, and how its vectors are stored."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from bson.binary import VECTOR_SUBTYPE, Binary, BinaryVectorDtype
from numpy.typing import NDArray

Vector = NDArray[np.int8]
"""Scaled to fill int8, at a quarter of the size. Compare by cosine, which ignores the scale."""

_HEADER = BinaryVectorDtype.INT8.value + b"\x00"


class EmbedderError(Exception):
    """The embedder gave no vectors. The message names the cause, and holds no chat text."""


class Embedder(Protocol):
    name: str
    """Stored beside each vector: those of different models cannot be compared."""

    async def embed(self, texts: Sequence[str]) -> list[Vector]: ...


def quantise(values: NDArray[np.floating]) -> Vector:
    peak = float(np.abs(values).max()) or 1.0
    return np.rint(values * (127 / peak)).astype(np.int8)


def pack(vector: Vector) -> Binary:
    """A BSON binary vector, the shape that Atlas indexes."""
    return Binary(_HEADER + vector.tobytes(), VECTOR_SUBTYPE)


def unpack(stored: bytes) -> Vector:
    return np.frombuffer(stored, np.int8, offset=len(_HEADER))


def cosine(first: Vector, second: Vector) -> float:
    a, b = first.astype(np.float32), second.astype(np.float32)
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1.0))
