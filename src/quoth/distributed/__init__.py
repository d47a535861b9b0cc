"""Run per-file tasks on Ray Data's workers. The results are stored by the calling process."""

from quoth.distributed.mapping import map_on_ray, require_ray

__all__ = ["map_on_ray", "require_ray"]
