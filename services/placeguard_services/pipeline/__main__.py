"""One worker of a run. It takes the run's settings whole, and none from the operator's own."""

import logging
import os
import sys

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.stream.worker import run_worker
from placeguard_services.workers import Worker

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    try:
        settings = Settings.model_validate_json(os.environ["RUN_SETTINGS"])
        run_worker(Worker(sys.argv[1]).handler(), settings)
    except PlaceguardError as error:
        sys.exit(str(error))
