"""scikit-mobility's LocationAttack on a CSV of check-ins. Runs in that library's environment."""

import json
import resource
import sys
import time

import pandas as pd
from skmob import TrajDataFrame
from skmob.privacy.attacks import LocationAttack

path, known_visits = sys.argv[1:]
checkins = pd.read_csv(path, dtype={"user_id": str}, float_precision="round_trip")
checkins["time"] = pd.to_datetime(checkins["time"], unit="ms")
traces = TrajDataFrame(
    checkins, latitude="lat", longitude="lon", datetime="time", user_id="user_id"
)

wall, cpu = time.perf_counter(), time.process_time()
risks = LocationAttack(knowledge_length=int(known_visits)).assess_risk(traces)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak_mib = peak / (2**20 if sys.platform == "darwin" else 2**10)
answers = dict(zip(risks["uid"], risks["risk"], strict=True))
json.dump({"cost": [wall, cpu, peak_mib], "risks": answers}, sys.stdout)
