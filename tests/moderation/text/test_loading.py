import subprocess
import sys

from placeguard.jobs.classify import classify

TIPS = [{"tip_id": "t1", "text": "C a l l 212-555-0147 for ch34p #watchdeals :) sdfkjh"}]
SCRIPT = f"""
import sys
from placeguard.jobs.classify import classify
print(classify({TIPS}).labels[0].scores, "numba.np.arraymath" in sys.modules)
"""


def test_a_later_process_scores_the_same_without_starting_the_compiler():
    """After an upgrade of Numba this fails until `loading.py` has been checked against it."""
    scores = classify(TIPS).labels[0].scores
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed == f"{scores} False\n"
