"""One description of an array, whichever library it comes from."""

import ctypes
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ml_dtypes  # noqa: F401  (It teaches NumPy the names of its types.)
import numpy as np

from kcc import _dlpack
from kcc._errors import Error
from kcc._library import Device, check, libkcc

# Both protocols call CUDA's default stream 1.
_DEFAULT_STREAM = 1

# In NumPy's ABI, an array's address comes right after the object's header. Reading it there is
# several times quicker than `array.ctypes.data`.
_ADDRESS_OFFSET = object.__basicsize__
_word_at = ctypes.c_size_t.from_address


@dataclass(slots=True)
class View:
    address: int
    dtype: np.dtype[Any]
    shape: Sequence[int]
    strides: Sequence[int] | None
    """In bytes, or None if the array is contiguous and row-major."""
    writable: bool
    on_host: bool
    owner: object

    def extent(self) -> tuple[int, int]:
        """The address of its lowest byte, and the one past its highest."""
        if self.strides is None:
            return self.address, self.address + math.prod(self.shape) * self.dtype.itemsize
        reaches = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        low, high = (self.address + sum(side(reach, 0) for reach in reaches) for side in (min, max))
        return low, high + self.dtype.itemsize


def _unusual(strides: Sequence[int] | None, shape: Sequence[int], step: int) -> Sequence[int] | None:
    if strides is None or 0 in shape:
        return None
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if length != 1 and stride != step:
            return strides
        step *= length
    return None


def _from_dlpack(array: Any, device: Device, stream: int) -> View:
    kind, index = array.__dlpack_device__()
    on_host = kind in (_dlpack.CPU, _dlpack.CUDA_HOST)
    if not on_host and (kind not in (_dlpack.CUDA, _dlpack.CUDA_MANAGED) or index != device.gpu):
        where = f"cuda:{index}" if kind in (_dlpack.CUDA, _dlpack.CUDA_MANAGED) else f"DLPack's device type {kind}"
        raise Error(f"is on {where}, which {device.name} cannot reach")
    tensor, writable, capsule = _dlpack.borrow(array, None if on_host else stream or _DEFAULT_STREAM)
    name = _dlpack.NAMES.get((tensor.code, tensor.bits))
    if name is None or tensor.lanes != 1:
        raise Error(f"has an unknown DLPack type: code {tensor.code}, {tensor.bits} bits, {tensor.lanes} lanes")
    dtype, shape = np.dtype(name), tensor.shape[: tensor.ndim]
    given = [stride * dtype.itemsize for stride in tensor.strides[: tensor.ndim]] if tensor.strides else None
    address = (tensor.data or 0) + tensor.byte_offset
    return View(address, dtype, shape, _unusual(given, shape, dtype.itemsize), writable, on_host, capsule)


def _from_cuda_interface(array: Any, device: Device, stream: int) -> View:
    interface = array.__cuda_array_interface__
    if device.gpu is None:
        raise Error("is on a GPU, which cpu cannot reach")
    if interface.get("mask") is not None:
        raise Error("has a mask")
    if interface.get("stream") not in (None, stream or _DEFAULT_STREAM):
        check(libkcc().kcc_sync_stream(device.handle, interface["stream"]))
    dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
    # The interface has no words for structs or for ml_dtypes, but the array itself may.
    own = getattr(array, "dtype", None)
    if dtype.kind == "V" and isinstance(own, np.dtype) and own.itemsize == dtype.itemsize:
        dtype = own
    address, read_only = interface["data"]
    strides = _unusual(interface.get("strides"), shape, dtype.itemsize)
    return View(address, dtype, shape, strides, not read_only, False, array)


def view_of(array: object, device: Device, stream: int = 0) -> View:
    """Describes an array that is on the host or on `device`, once it is ready for work on `stream`.

    An error's text follows the array's name.
    """
    if isinstance(array, np.ndarray):
        flags = array.flags
        strides = None if flags.c_contiguous else array.strides
        address = _word_at(id(array) + _ADDRESS_OFFSET).value
        return View(address, array.dtype, array.shape, strides, flags.writeable, True, array)
    if hasattr(array, "__dlpack__"):
        return _from_dlpack(array, device, stream)
    if hasattr(array, "__cuda_array_interface__"):
        return _from_cuda_interface(array, device, stream)
    raise Error(f"must be an array, not {type(array).__name__}")
