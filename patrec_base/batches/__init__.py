"""One ordered map, which runs here, on threads, on other processes or on a Dask cluster.

`ordered` decides where the items go and puts the results in order. `local` and `cluster` are its back ends,
`worker` is one of `local`'s processes, and `chunks` is what passes between them all.
"""

from patrec_base.batches.ordered import PAUSE, Jobs, check_jobs, ordered_map, spread, using

__all__ = ["PAUSE", "Jobs", "check_jobs", "ordered_map", "spread", "using"]
