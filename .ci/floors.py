"""Print the oldest Python that pyproject.toml allows, then the oldest of each requirement."""

from pathlib import Path

import tomllib

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
print("python" + project["requires-python"].replace(">=", "="))
for requirement in project["dependencies"]:
    print(requirement.replace(">=", "=="))
