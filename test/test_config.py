import pytest
import yaml
from worlds import ROOT

from evolife.config import Config, read_parameters, settings
from evolife.errors import InputError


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


DOUBLING = "".join(f"a{n}: &a{n} {{x: *a{n - 1}, y: *a{n - 1}}}\n" for n in range(1, 60))


@pytest.mark.parametrize(
    "text",
    ["a0: &a0 {}\n" + DOUBLING, "a: " + "[" * 100_000, "a: [" + "1," * 400_000 + "]"],
    ids=["aliases", "deep", "long"],
)
def test_yaml_past_the_limits_is_refused(tmp_path, text):
    (file := tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(InputError, match=r"limit of 300,000 values|nesting depth"):
        read_parameters(file, {})
