"""What a table of timings was measured on."""

import os
import platform

MACHINE = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
