"""Points the ROS wheels' CMake files at this machine's Python and NumPy headers."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

HEADERS = {
    r"/opt/python/[^;\"]*/numpy/_?core/include": np.get_include(),
    r"/opt/python/[^;\"]*/include/python[\d.]+": sysconfig.get_path("include"),
}

for file in Path(sys.prefix, "share").glob("*/cmake/*__rosidl_generator_pyExport.cmake"):
    text = file.read_text()
    for built_with, local in HEADERS.items():
        text = re.sub(built_with, local, text)
    file.unlink()  # it may be a hard link into the installer's cache
    file.write_text(text)
