"""Builds the memrt binary into the wheel, for the platform that GOOS and GOARCH name."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one wheel serves glibc and musl. Go needs macOS 12.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
}


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the binary as a script, which an installer puts on the path."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        go = shutil.which(os.environ.get("GO", "go"))
        if go is None:
            raise SystemExit("Building memrt from source needs Go on the PATH. Install it, or install a wheel from `make wheel`.")
        platform = "/".join(subprocess.check_output([go, "env", "GOOS", "GOARCH"], cwd=self.root, text=True).split())
        if platform not in PLATFORM_TAGS:
            raise SystemExit(f"memrt runs on {', '.join(PLATFORM_TAGS)}, and not on {platform}.")

        self.scratch = tempfile.TemporaryDirectory()
        binary = str(Path(self.scratch.name, "memrt"))
        subprocess.run(
            [go, "build", "-trimpath", "-ldflags", "-s -w", "-o", binary, "./cmd/memrt"],
            cwd=self.root,
            env={**os.environ, "CGO_ENABLED": "0"},
            check=True,
        )
        build_data["shared_scripts"][binary] = "memrt"
        build_data["tag"] = f"py3-none-{PLATFORM_TAGS[platform]}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
