"""Puts the Go commands into a wheel, and their sources into a source archive."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMMANDS = ("envserver", "evaluate", "train", "workload")

# The Linux commands are static, so they run with any C library.
PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class GoCommands(BuildHookInterface[Any]):
    """Builds for the platform that GOOS and GOARCH name, which is this one by default."""

    _scratch: tempfile.TemporaryDirectory[str]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            self._scratch = tempfile.TemporaryDirectory()
            commit = Path(self._scratch.name, "COMMIT")
            commit.write_text(self._commit())
            build_data["force_include"].update({**self._sources(), str(commit): "go/COMMIT"})
            return
        system, processor = self._go("env", "GOOS", "GOARCH").split()
        if (system, processor) not in PLATFORMS:
            raise RuntimeError(f"dagym has no wheel for {system} on {processor}")
        build_data.update(pure_python=False, tag=f"py3-none-{PLATFORMS[system, processor]}")
        if version == "editable":
            self._compile(Path(self.root, "dagym", "bin"))
            return
        self._scratch = tempfile.TemporaryDirectory()
        self._compile(Path(self._scratch.name))
        build_data["force_include"][self._scratch.name] = "dagym/bin"

    def _module(self) -> Path:
        in_archive = Path(self.root, "go")
        return in_archive if in_archive.is_dir() else Path(self.root).parent

    def _compile(self, folder: Path) -> None:
        packages = [f"./cmd/{name}" for name in COMMANDS]
        flags = f"-ldflags=-s -w -X github.com/dagym/dagym.commit={self._commit()}"
        self._go("build", "-buildvcs=false", flags, "-o", f"{folder}{os.sep}", *packages)

    def _commit(self) -> str:
        """Name the commit for --version. A source archive has it in a file."""
        module = self._module()
        if (module / "COMMIT").is_file():
            return (module / "COMMIT").read_text().strip()
        if not (module / ".git").exists() or shutil.which("git") is None:
            return ""
        git = ["git", "-C", str(module), "rev-parse", "HEAD"]
        return subprocess.run(git, capture_output=True, text=True, check=False).stdout.strip()

    def _go(self, *arguments: str) -> str:
        if shutil.which("go") is None:
            raise RuntimeError("building dagym needs Go on PATH; a ready wheel does not")
        return subprocess.check_output(
            ["go", *arguments],
            cwd=self._module(),
            env={**os.environ, "CGO_ENABLED": "0"},
            text=True,
        )

    def _sources(self) -> dict[str, str]:
        module = self._module()
        packages = self._go("list", "-buildvcs=false", "-f", "{{.Dir}}", "./...").splitlines()
        folders = {Path(path).resolve().relative_to(module.resolve()).parts[0] for path in packages}
        return {str(module / name): f"go/{name}" for name in ["go.mod", "go.sum", *sorted(folders)]}
