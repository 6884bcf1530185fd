import yaml
from worlds import ROOT

from evolife.config import Config, settings


def test_the_parameter_file_and_the_docs_give_the_defaults():
    parameters = yaml.safe_load((ROOT / "config/evolife.yaml").read_text())["/**"]
    assert Config.model_validate(parameters["ros__parameters"]) == Config()
    manual = (ROOT / "docs/ros.md").read_text()
    for name, value, _ in settings(Config()):
        assert (f"| `{name}` | `{value}` |" if value != "" else f"| `{name}` | |") in manual
