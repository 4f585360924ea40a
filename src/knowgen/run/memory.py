"""Refusing a data set that cannot fit in memory, before any of it is drawn."""

from __future__ import annotations

import os
import resource
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from knowgen.domains.base import Domain
from knowgen.errors import KnowgenError
from knowgen.scoring import enumeration

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_LABEL_AND_NICHE_BYTES = 16
# Drawing, corrupting and fitting each hold a second copy of the rows for a while.
_COPIES = 2


def check_memory(domain: Domain, n_rows: dict[str, int], unpacked_bytes: int | None) -> None:
    """`n_rows` is keyed by the setting that asks for them. `unpacked_bytes` is the size of a row
    as the learner gets it, unless that is as the domain draws it."""
    input_bytes = unpacked_bytes or enumeration.row_bytes(domain.schema)
    row_bytes = _COPIES * (input_bytes + _LABEL_AND_NICHE_BYTES)
    needed, limit = row_bytes * sum(n_rows.values()), memory_limit()
    if needed > limit:
        key = max(n_rows, key=lambda name: n_rows[name])
        raise KnowgenError(
            f"{key}={n_rows[key]:,} would need about {_in_units(needed)} of memory, and this "
            f"process has {_in_units(limit)}. That holds at most {limit // row_bytes:,} "
            f"rows of {domain.name}."
        )


def memory_limit() -> int:
    """Bytes of physical memory, or the limit of a container, a cluster job or `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if (most := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(most)
    for path in _cgroup_limit_files():
        with suppress(ValueError, OSError):  # the file is missing, or says "max"
            limits.append(int(path.read_text()))
    return min(limits)


def _cgroup_limit_files() -> list[Path]:
    files = [_CGROUP_ROOT / "memory.max", _CGROUP_ROOT / "memory/memory.limit_in_bytes"]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        files += [_CGROUP_ROOT / group / "memory.max" for group in (own, *own.parents)]
    return files


def _in_units(n_bytes: int) -> str:
    units = ("bytes", "kB", "MB", "GB", "TB", "PB", "EB")
    power = min((len(str(n_bytes)) - 1) // 3, len(units) - 1)
    return f"{Decimal(n_bytes) / 1000**power:,.1f} {units[power]}"
