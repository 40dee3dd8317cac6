"""Where the encoder runs, and in what kind of numbers."""

import faulthandler
import functools
import re

import torch
from torch import Tensor
from torch.nn import functional

#: A GPU that hangs in its test ends the process after so many seconds.
_TEST_SECONDS = 60
_NO_MEMORY = re.compile("allocate memory|(out of|not enough) memory|bad.alloc|paging file", re.I)

_device = torch.device("cpu")


def device() -> torch.device:
    return _device


def gpu() -> torch.device | None:
    return torch.accelerator.current_accelerator(check_available=True)


def gpu_in_use() -> str:
    """The kind of GPU that is in use, such as "cuda", or ""."""
    return "" if _device.type == "cpu" else _device.type


def use_gpu() -> bool:
    """Move to the GPU, if there is one. This fails unless it gives the processor's answers."""
    global _device
    if (found := gpu()) is None:
        return False
    faulthandler.dump_traceback_later(_TEST_SECONDS, exit=True)
    try:
        if not torch.allclose(_exercise(found), _exercise(torch.device("cpu")), 0.01, 0.01):
            raise RuntimeError("its results are wrong")
    finally:
        faulthandler.cancel_dump_traceback_later()
    _device = found
    return True


def _exercise(where: torch.device) -> Tensor:
    """A gradient through the operations that the encoder is made of."""
    values = torch.randn(1, 4, 32, 64, generator=torch.Generator().manual_seed(0))
    inputs = values.to(where).requires_grad_()
    attended = functional.scaled_dot_product_attention(inputs, inputs, inputs)
    hidden = functional.gelu(functional.layer_norm(attended, (64,)) @ inputs.mT / 8)
    hidden.log_softmax(-1)[..., 0].sum().backward()
    return inputs.grad.cpu()


def multiplies_bytes() -> bool:
    """Whether products of 8-bit integers are quicker here than those of floats."""
    is_recent_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device().type == "cpu" and is_recent_x86 and torch.backends.mkldnn.is_available()


@functools.cache
def float_type() -> torch.dtype:
    """The type of weights that are not rounded to bytes. bfloat16 is quicker where it is native."""
    if device().type != "cpu" or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return torch.float32
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def is_out_of_memory(error: Exception) -> bool:
    """PyTorch and the libraries under it report this in words, not by a class of error."""
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))
