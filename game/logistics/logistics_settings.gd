class_name LogisticsSettings
extends Resource
## What the post reads when it is configured.

## Each worker starts on a road of its own.
@export_range(1, 256) var worker_count := 4
@export_range(0, 4294967295) var spread_seed := 1
