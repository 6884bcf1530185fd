"""The pip package. Its metadata is in pyproject.toml; this file maps maps/ into it."""

from setuptools import find_namespace_packages, setup

code = find_namespace_packages(include=["evolife", "evolife.*"], exclude=["*.__pycache__"])
setup(
    packages=[*code, "evolife.maps"],
    package_dir={"evolife": "evolife", "evolife.maps": "maps"},
    package_data={"": ["*.css", "*.html", "*.js", "*.md", "*.sdf", "*.yaml", "py.typed"]},
)
