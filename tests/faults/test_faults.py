"""A short part of `make faults`, and the proof that it can fail."""

import pytest

from placeguard.local.redis import LocalRedis
from placeguard_services.workers import Worker
from tests.faults.faults import FAULTS, killed_after
from tests.faults.rig import Rig
from tests.faults.workload import Workload
from tests.redis_cluster import redis_cluster


def survive(rig, *names):
    for name in names:
        FAULTS[name](rig)
        rig.verify()


def test_native_engine_on_a_cluster_survives_faults(kafka, tmp_path):
    with (
        redis_cluster(tmp_path) as nodes,
        Rig(kafka, nodes, tmp_path, Workload(6, 3000, seed=1), "native") as rig,
    ):
        survive(rig, "tip-classifier killed half-writing", "risk-worker joins and leaves")
        survive(rig, "Redis back older", "Redis full")


def test_faust_engine_survives_faults_but_not_a_commit_that_comes_too_early(kafka, tmp_path):
    with (
        LocalRedis(tmp_path) as node,
        Rig(kafka, [node], tmp_path, Workload(3, 3000, seed=2), "faust") as rig,
    ):
        survive(rig, "profile-updater killed after writing", "tip-classifier loses a reply")
        killed_after(Worker.PROFILE_UPDATER, "committing-early", rig)
        with pytest.raises(AssertionError, match="are lost"):
            rig.verify(patience=0)
