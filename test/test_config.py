import yaml
from worlds import ROOT

from evolife.config import Config, read_parameters, settings


def test_the_parameter_file_and_the_docs_give_the_defaults():
    parameters = yaml.safe_load((ROOT / "config/evolife.yaml").read_text())["/**"]
    assert Config.model_validate(parameters["ros__parameters"]) == Config()
    manual = (ROOT / "docs/robot.md").read_text()
    for name, value, _ in settings(Config()):
        assert (f"| `{name}` | `{value}` |" if value != "" else f"| `{name}` | |") in manual


def test_a_robots_file_is_read_as_ros_reads_it():
    config = read_parameters(ROOT / "config/turtlebot4.yaml", {"memory": "m.db", "site": None})
    assert (config.robot.radius, config.topics.scan, config.memory) == (0.175, "scan", "m.db")
    assert read_parameters(ROOT / "config/evolife.yaml", {}) == Config()
