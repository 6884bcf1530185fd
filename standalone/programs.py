"""The command line of each process that the launcher can start."""

import os
import sys
import sysconfig
from pathlib import Path

from ament_index_python import get_package_prefix

from evolife.errors import InputError
from evolife.sim.gazebo import BRIDGE_FILE, WORLD_FILE
from evolife_ros.graph import EXECUTABLE, NODES, PACKAGE, SIMULATOR, TWIN

NAV2, SLAM, GAZEBO, BRIDGE = "nav2", "slam", "gazebo", "bridge"
EMBEDDED = (SIMULATOR, NAV2, *NODES)
IN_GAZEBO = (GAZEBO, BRIDGE, SLAM, TWIN, NAV2, *NODES)
STAND_INS = {NAV2: "standalone.nav2_server", SLAM: "standalone.slam"}
HERE = Path(__file__).parent
GAZEBO_PREFIX = HERE.parent / ".gazebo"
KARTO_PYTHON = HERE.parent / ".venv/karto/bin/python"
KARTO_COMMAND = ("env", "-u", "LD_LIBRARY_PATH", KARTO_PYTHON, "-I", HERE / "karto.py")


def command(name: str, folder: Path) -> list[str | Path]:
    # The partition keeps two runs on one machine apart, as the ROS domain does.
    partition = f"GZ_PARTITION=evolife-{os.getpid()}-{folder.name}"
    gazebo = [str(HERE / "gazebo-env"), "env", partition]
    if name == GAZEBO:
        server = ["gz", "sim", "-s", "-r", "--headless-rendering"]
        return ["env", "-u", "LD_LIBRARY_PATH", *gazebo, *server, folder / WORLD_FILE]
    if name == BRIDGE:
        own = sysconfig.get_path("purelib", "posix_prefix", {"base": GAZEBO_PREFIX})
        path = os.pathsep.join([own, os.environ["PYTHONPATH"], sysconfig.get_path("purelib")])
        script = HERE / "gazebo_bridge.py"
        return [*gazebo, f"PYTHONPATH={path}", "python", "-P", script, folder / BRIDGE_FILE]
    if name == SLAM and not KARTO_PYTHON.exists():
        raise InputError("The scan matcher is not installed. Run make gazebo.")
    executable = f"{get_package_prefix(PACKAGE)}/lib/{PACKAGE}/{EXECUTABLE}"
    program = ["-m", STAND_INS[name]] if name in STAND_INS else [executable, name]
    return [sys.executable, *program, "--ros-args", "--params-file", folder / "parameters.yaml"]
