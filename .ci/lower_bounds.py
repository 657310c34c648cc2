"""Print each lower bound of pyproject.toml as a pin: Python's for conda, and the rest for pip."""

import itertools
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

settings = tomllib.loads(Path("pyproject.toml").read_text())
project = settings["project"]
print("python=" + project["requires-python"].removeprefix(">="))
for text in itertools.chain(
    settings["build-system"]["requires"],
    project["dependencies"],
    *project["optional-dependencies"].values(),
):
    requirement = Requirement(text)
    for bound in requirement.specifier:
        if bound.operator == ">=":
            print(f"{requirement.name}=={bound.version}")
