"""The caller's arrays, checked and written as files."""

import hashlib
import io
import os
import sys
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

PIECE_BYTES = 1 << 22


@dataclass(frozen=True)
class File:
    """A .npy or .npz file, in pieces that may be views of the caller's array."""

    pieces: list[bytes | memoryview]

    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for piece in self.pieces:
            digest.update(piece)
        return digest.digest()


def is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(value)


def is_real_table(value: Any) -> bool:
    """pandas would box each value of a table that mixes numeric types, or that may have missing values."""
    return hasattr(value, "iloc") and all(each.kind in "biuf" for each in np.ravel(value.dtypes))


def unboxed(array: np.ndarray, field: str) -> np.ndarray:
    """An array of Python objects as numbers, with NaN for None."""
    try:
        numbers = array.astype(complex)  # astype(float) would drop the imaginary part of NumPy's numbers
    except (TypeError, ValueError):
        place, item = next(entry for entry in np.ndenumerate(array) if not isinstance(entry[1], Number | None))
        expected = "a number" if place else "an array of numbers"
        where = "".join(f"[{index}]" for index in place)
        raise TypeError(f"{field}{where}: found a {type(item).__name__}, expected {expected}") from None
    return numbers if numbers.imag[~np.isnan(numbers.real)].any() else numbers.real


def dense(value: Any, field: str) -> np.ndarray:
    if np.ma.is_masked(value):
        raise ValueError(f"{field}: found masked values, expected none; leave out the rows that were not measured")
    if isinstance(value, os.PathLike):
        raise TypeError(f"{field}: found a path, expected an array; read the file first, as with numpy.load")
    try:
        array = value.to_numpy(float, na_value=np.nan) if is_real_table(value) else np.asarray(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{field}: found a {type(value).__name__}, expected an array of numbers: {error}") from None
    if array.dtype.kind not in "biufcO":
        raise TypeError(f"{field}: found values of type {array.dtype}, expected numbers")
    return unboxed(array, field) if array.dtype.kind == "O" else array


def in_pieces(data: memoryview) -> list[bytes | memoryview]:
    """A socket's timeout covers a whole write, so one write must not be large."""
    return [data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES)]


def npy_file(array: np.ndarray) -> File:
    if not array.flags.forc:
        array = np.ascontiguousarray(array)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return File([header.getvalue(), *in_pieces(array.ravel("K").view(np.uint8).data)])


def npz_file(matrix: Any) -> File:
    """As scipy.sparse.save_npz writes it. NumPy gives the members a fixed date, so equal matrices give equal files."""
    csr, file = matrix.tocsr(), io.BytesIO()
    np.savez(file, format=b"csr", shape=csr.shape, data=csr.data, indices=csr.indices, indptr=csr.indptr)
    return File(in_pieces(file.getbuffer()))


def file_of(array: Any) -> File:
    return npz_file(array) if is_sparse(array) else npy_file(array)
