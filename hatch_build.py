"""Adds deepseek-recipe to the dependencies where it has a wheel.

Elsewhere it would have to be built, with Rust and OpenCV, and the install would fail. An environment marker cannot
say this: it does not tell musl (Alpine) or an old glibc from other Linux.
"""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import sys_tags

REQUIREMENT = "deepseek-recipe>=0.2,<0.3; sys_platform != 'win32'"
PLATFORMS = {
    "macosx_11_0_arm64",
    "macosx_11_0_x86_64",
    "manylinux_2_28_aarch64",
    "manylinux_2_28_x86_64",
    "manylinux_2_39_riscv64",
}


def missing_from(dependencies: list[str]) -> list[str]:
    has_wheel = any(tag.abi == "abi3" and tag.platform in PLATFORMS for tag in sys_tags())
    is_listed = any(dependency.startswith("deepseek-recipe") for dependency in dependencies)
    return [REQUIREMENT] if has_wheel and not is_listed else []


class MetadataHook(MetadataHookInterface):
    """For uv, which asks for the dependencies without building a wheel."""

    def update(self, metadata: dict) -> None:
        metadata["dependencies"] += missing_from(metadata["dependencies"])


class BuildHook(BuildHookInterface):
    """For a wheel built from the source archive, where hatchling runs no metadata hook."""

    def initialize(self, version: str, build_data: dict) -> None:
        build_data["dependencies"] += missing_from(self.metadata.core.dependencies)
