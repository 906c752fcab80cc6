"""Builds and runs the Dockerfile with no engine and no image registry, on a stand-in base. Needs root."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest
from service import ROOT, Endpoint, check_serves_everything, free_port, run, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def buildah(tmp_path):
    """The command, with a store of its own."""
    store = tmp_path / "store"
    yield ["buildah", "--storage-driver", "vfs", "--root", store / "root", "--runroot", store / "run"]
    shutil.rmtree(store, ignore_errors=True)


def make_bases(buildah):
    """Debian, and Debian with a C compiler and the variables that find a mounted Rust toolchain."""
    container = run(*buildah, "from", "scratch").split()[-1]
    files = run(*buildah, "mount", container).split()[-1]
    run("debootstrap", "--variant=minbase", "bookworm", files, seconds=1200)
    run(*buildah, "config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", container)
    run(*buildah, "commit", container, "runtime-base")
    run("chroot", files, "apt-get", "install", "-qq", "--no-install-recommends", "gcc", "libc6-dev")
    variables = ["PATH=/rust/bin:/usr/bin", "CARGO_HOME=/cargo", "CARGO_NET_OFFLINE=true"]
    run(*buildah, "config", *(f"--env={variable}" for variable in variables), container)
    run(*buildah, "commit", container, "build-base")


def build(buildah):
    run("cargo", "fetch", "--locked", cwd=ROOT)
    toolchain = run("rustc", "--print", "sysroot").strip()
    crates = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "registry")
    options = ["--isolation", "chroot", "--format", "docker", "--pull-never", "--tag", "conjugate"]
    options += ["--build-arg", "BUILD_IMAGE=build-base", "--build-arg", "RUNTIME_IMAGE=runtime-base"]
    options += ["--volume", f"{toolchain}:/rust:ro", "--volume", f"{crates}:/cargo/registry"]
    run(*buildah, "bud", *options, ROOT, seconds=3000)
    return json.loads(run(*buildah, "inspect", "--type", "image", "conjugate"))["Docker"]["config"]


def test_the_image_serves_as_a_user_reports_its_health_and_stops(buildah):
    make_bases(buildah)
    config = build(buildah)
    assert "CONJUGATE_LISTEN=0.0.0.0:8080" in config["Env"]
    form, *health = config["Healthcheck"]["Test"]
    assert form == "CMD"

    # A chroot shares the host's network, so the port has to be a free one.
    endpoint, container = (
        Endpoint(free_port()),
        run(*buildah, "from", "--pull-never", "conjugate").split()[-1],
    )
    listen = f"CONJUGATE_LISTEN=0.0.0.0:{endpoint.port}"
    inside = [*buildah, "run", "--isolation", "chroot", "--env", listen, container, "--"]
    assert subprocess.run([*inside, *health], check=False).returncode == 1
    runner = psutil.Popen([*inside, *config["Entrypoint"]], stdin=subprocess.DEVNULL)
    try:
        wait_until(endpoint.accepts, "the container listens")
        [server] = [child for child in runner.children(recursive=True) if child.name() == "conjugate"]
        assert set(server.uids()) == {10001}
        check_serves_everything(endpoint)
        run(*inside, *health)
        server.terminate()
        assert runner.wait(30) == 0
    finally:
        if runner.is_running():
            for process in [*runner.children(recursive=True), runner]:
                process.kill()
