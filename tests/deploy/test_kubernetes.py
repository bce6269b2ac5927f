import copy

import pytest
import yaml
from kubernetes_validate import ValidationError, validate

from placeguard.settings import load_settings
from placeguard_services.workers import Worker
from tests import programs
from tests.deploy.files import DEPLOY, output


@pytest.fixture(scope="module")
def resources():
    built = output(programs.kustomize(), "build", DEPLOY / "kubernetes")
    return list(yaml.safe_load_all(built))


def of_kind(resources, *kinds):
    return [resource for resource in resources if resource["kind"] in kinds]


@pytest.mark.parametrize("version", ["1.30", "1.37"])
def test_every_resource_matches_its_schema(resources, version):
    assert {validate(resource, version, strict=True) for resource in resources} == {version}


def test_the_schemas_notice_a_misspelt_field(resources):
    deployment = copy.deepcopy(of_kind(resources, "Deployment")[0])
    deployment["spec"]["template"]["spec"]["containers"][0]["livenesProbe"] = {}
    with pytest.raises(ValidationError, match="livenesProbe"):
        validate(deployment, "1.37", strict=True)


def test_every_pod_is_confined_and_has_resources(resources):
    pods = [r["spec"]["template"]["spec"] for r in of_kind(resources, "Deployment", "Job")]
    assert len(pods) == 5
    for pod in pods:
        assert f"USER {pod['securityContext']['runAsUser']}:" in (DEPLOY / "Dockerfile").read_text()
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["requests"].keys() == {"cpu", "memory"}
            assert container["resources"]["limits"]["memory"]


def test_probes_ask_where_the_settings_make_each_server_listen(resources, monkeypatch):
    [config] = of_kind(resources, "ConfigMap")
    for name, value in config["data"].items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    assert settings.worker.host == settings.console.host == "0.0.0.0"

    ports = {}
    for deployment in of_kind(resources, "Deployment"):
        [container] = deployment["spec"]["template"]["spec"]["containers"]
        [port] = container["ports"]
        ports[tuple(container["args"])] = port["containerPort"]
        assert container["livenessProbe"]["httpGet"] == {"path": "/healthz", "port": port["name"]}
        assert container["readinessProbe"]["httpGet"] == {"path": "/readyz", "port": port["name"]}
        assert {"configMapRef": {"name": config["metadata"]["name"]}} in container["envFrom"]
    workers = {("worker", worker): worker.handler().port for worker in Worker}
    assert ports == workers | {("console",): settings.console.port}
