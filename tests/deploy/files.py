"""The deployment's files, as the programs that use them read them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from tests import programs

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Checkout:
    """A copy of the Compose files, so that no test meets a developer's own .env."""

    def __init__(self, folder):
        self.folder, self.env = folder, folder / ".env"
        self.make_env = folder / "deploy" / "make-env.sh"
        shutil.copytree(DEPLOY, folder / "deploy")
        shutil.copy(ROOT / "docker-compose.yml", folder)

    def config(self, *options):
        command = [programs.docker_compose(), *options, "config", "--format", "json"]
        bare = {name: os.environ[name] for name in ("PATH", "HOME")}
        return json.loads(output(*command, cwd=self.folder, env=bare))

    def services(self, *options):
        return self.config(*options)["services"]


def read_yaml(path):
    return yaml.safe_load(path.read_text())


def alerts():
    files = sorted(DEPLOY.glob("prometheus/rules/*.yml"))
    return [rule for f in files for group in read_yaml(f)["groups"] for rule in group["rules"]]


def dashboards():
    return [json.loads(f.read_text()) for f in sorted(DEPLOY.glob("grafana/dashboards/*.json"))]
