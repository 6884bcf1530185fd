"""A simulation started from a shell that is set up for a real robot. All of it is on loopback."""

import importlib
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import MagicMock

import pytest
from worlds import ROOT

from evolife_ros.isolation import SET, UNSET
from standalone.domains import own_domain

SERVER = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor>
  <transport_id>loopback</transport_id><type>UDPv4</type>
  <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
</transport_descriptor></transport_descriptors>
<participant profile_name="robot" is_default_profile="true"><rtps>
  <userTransports><transport_id>loopback</transport_id></userTransports>
  <useBuiltinTransports>false</useBuiltinTransports>
  <prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix>
  <builtin>
    <discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
    <metatrafficUnicastLocatorList>{locator}</metatrafficUnicastLocatorList>
  </builtin>
</rtps></participant></profiles>"""
CLIENT = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="laptop" is_default_profile="true"><rtps><builtin><discovery_config>
  <discoveryProtocol>CLIENT</discoveryProtocol>
  <discoveryServersList><RemoteServer prefix="44.53.00.5f.45.50.52.4f.53.49.4d.41">
    <metatrafficUnicastLocatorList>{locator}</metatrafficUnicastLocatorList>
  </RemoteServer></discoveryServersList>
</discovery_config></builtin></rtps></participant></profiles>"""
DEFAULT_PROFILE = "DEFAULT_FASTRTPS_PROFILES.xml"
LOCATOR = "<locator><udpv4><address>127.0.0.1</address><port>{}</port></udpv4></locator>"
ROBOT = """
import rclpy, std_msgs.msg as m
rclpy.init(); node = rclpy.create_node("robot")
node.create_subscription(m.Empty, "drive", print, 1); print("up", flush=True); rclpy.spin(node)
"""
SIMULATION = """
import rclpy, std_msgs.msg as m, time
rclpy.init(); drive = rclpy.create_node("sim").create_publisher(m.Empty, "drive", 1)
end = time.monotonic() + 4
while time.monotonic() < end and not drive.get_subscription_count(): time.sleep(0.05)
print(drive.get_subscription_count())
"""
LAUNCH = (
    "launch launch.actions launch.launch_context launch.launch_description launch.substitutions "
    "launch_ros launch_ros.actions launch_ros.parameter_descriptions launch_ros.substitutions"
).split()


@pytest.fixture
def as_launched(monkeypatch):
    """What the launch files make of an environment. ROS's `launch` cannot be installed here."""
    for name in LAUNCH:
        monkeypatch.setitem(sys.modules, name, MagicMock())
    importlib.import_module("evolife_ros.launching_sim").describe_simulation(list)
    actions = sys.modules["launch.actions"]
    gone = {call.args[0] for call in actions.UnsetEnvironmentVariable.call_args_list}
    given = dict(call.args for call in actions.SetEnvironmentVariable.call_args_list)
    yield lambda shell: {name: shell[name] for name in shell.keys() - gone} | given
    del sys.modules["evolife_ros.launching_sim"], sys.modules["evolife_ros.launching"]


@pytest.mark.parametrize("way", ["variable", "profile", "profile in the folder"])
def test_the_simulation_does_not_join_a_robots_discovery_server(way, as_launched, tmp_path):
    def robots_reached(environment):
        command = [sys.executable, "-c", SIMULATION]
        return int(subprocess.check_output(command, env=environment, cwd=folder, timeout=60))

    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder := tmp_path / "laptop").mkdir()
    server = tmp_path / "server.xml"
    profile = folder / ("client.xml" if way != "profile in the folder" else DEFAULT_PROFILE)
    server.write_text(SERVER.format(locator=LOCATOR.format(port)))
    profile.write_text(CLIENT.format(locator=LOCATOR.format(port)))
    shell = {name: value for name, value in os.environ.items() if name != "SKIP_DEFAULT_XML_FILE"}
    with ExitStack() as stack:
        ours, robots = (str(stack.enter_context(own_domain())) for _ in range(2))
        its = shell | {"ROS_DOMAIN_ID": robots, "FASTRTPS_DEFAULT_PROFILES_FILE": str(server)}
        its["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"  # its profile keeps it on loopback
        robot = subprocess.Popen([sys.executable, "-c", ROBOT], env=its, stdout=subprocess.PIPE)
        stack.enter_context(robot)
        stack.callback(robot.kill)
        assert b"up\n" in robot.stdout
        shell["ROS_DOMAIN_ID"] = ours
        if way == "variable":
            shell["ROS_DISCOVERY_SERVER"] = f"127.0.0.1:{port}"
        elif way == "profile":
            shell["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(profile)
        assert robots_reached(shell) == 1
        assert robots_reached(as_launched(shell | {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"})) == 0


def test_the_docs_give_a_second_terminal_the_simulations_environment(as_launched):
    manual = (ROOT / "docs/robot.md").read_text()
    [lines] = re.findall(r"```bash\n(unset .*?)ros2 daemon stop", manual, re.DOTALL)
    shell = dict.fromkeys((*UNSET, *SET), "the robot's")
    printed = subprocess.check_output(["/bin/sh", "-c", f"{lines}env"], env=shell, text=True)
    after = dict(line.split("=", 1) for line in printed.splitlines())
    assert {name: after[name] for name in after.keys() & shell.keys()} == as_launched(shell)
