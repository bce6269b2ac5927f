import subprocess
import sys

from placeguard.jobs.classify import classify

TEXT = "C a l l 212-555-0147 for ch34p #watchdeals :) sdfkjh"
TIPS = [{"tip_id": f"t{n}", "user_id": "u", "place_id": "p", "text": TEXT} for n in (1, 2)]
SCRIPT = f"""
import sys
from placeguard.jobs.classify import classify
print(classify({TIPS}).labels[1].scores, "numba.np.arraymath" in sys.modules)
"""


def test_a_later_process_scores_the_same_without_starting_the_compiler():
    """After an upgrade of Numba this fails until `kernel_loading.py` is checked against it."""
    scores = classify(TIPS).labels[1].scores
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed == f"{scores} False\n"
