"""Programs from conda-forge, installed into the user's cache. That needs neither conda nor root."""

import asyncio
import logging
from pathlib import Path

import platformdirs
from filelock import FileLock

from placeguard.errors import PlaceguardError

log = logging.getLogger(__name__)


def install(package: str, versions: str = "") -> Path:
    """The folder that holds the package's programs. Only the first call downloads."""
    prefix = platformdirs.user_cache_path("placeguard", ensure_exists=True) / package
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "installed").exists():
            log.info("Installing %s from conda-forge into %s", package, prefix)
            try:
                asyncio.run(_install(package + versions, prefix))
            except Exception as error:
                cause = str(error).partition("\n")[0]
                raise PlaceguardError(
                    f"cannot install {package} from conda-forge ({cause}); put it on PATH"
                ) from error
            (prefix / "installed").touch()
    return prefix / "bin"


async def _install(wanted: str, prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"], [wanted], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, target_prefix=prefix, show_progress=False)
