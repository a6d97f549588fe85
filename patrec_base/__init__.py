"""What patrec's packages share: the root error, the limits, the kernel compiler, and files."""

from patrec_base.bounds import limits, past_limit
from patrec_base.errors import InputError, LimitError, PatrecError
from patrec_base.files import decode, read_text
from patrec_base.kernels import Array, Kernel, collector_paused, helper, kernel_mode
from patrec_base.writing import replacing, write_bytes

__all__ = [
    "Array",
    "InputError",
    "Kernel",
    "LimitError",
    "PatrecError",
    "collector_paused",
    "decode",
    "helper",
    "kernel_mode",
    "limits",
    "past_limit",
    "read_text",
    "replacing",
    "write_bytes",
]
