"""A Harbor environment on bubblewrap, for machines without a container engine. It has to run as root.

It carries out each step of a Dockerfile, and refuses the instructions that it does not know. No image is pulled: the
system is this machine's, read-only. With `--ek images=FOLDER`, the machine's languages are hidden, and each official
image is replaced by the same language and version from conda-forge or the Go module proxy, kept in that folder.
"""

import asyncio
import contextlib
import fcntl
import io
import json
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path, PurePosixPath
from string import Template

from harbor.environments.base import BaseEnvironment, ExecResult, SandboxBuildFailedError
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.environments.tar_transfer import extract_dir, pack_dir_to_bytes

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ETC = "alternatives group hosts ld.so.cache localtime nsswitch.conf os-release passwd resolv.conf ssl/certs".split()
LANGUAGES = "node nodejs npm npx corepack yarn pnpm bun go gofmt cargo rustc uv".split()
CONDA_PACKAGES = {"python": ["python", "pip"], "node": ["nodejs"]}
# Those of Docker's default capabilities that a build or a verifier uses.
CAPABILITIES = "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP".split()
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
# As a machine behind a company's proxy would set them for each build.
TRUST = {name: CERTIFICATES for name in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE"]}


def run_here(*command):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **TRUST})
    if done.returncode != 0:
        raise SandboxBuildFailedError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def install_go(version, local):
    # An image's tag without a patch number means the newest. Here it is the first.
    release = version if version.count(".") == 2 else f"{version}.0"
    name = f"v0.0.1-go{release}.linux-{'arm64' if platform.machine() == 'aarch64' else 'amd64'}"
    with tempfile.TemporaryDirectory() as scratch:
        archive, _ = urllib.request.urlretrieve(
            f"https://proxy.golang.org/golang.org/toolchain/@v/{name}.zip", f"{scratch}/go.zip"
        )
        shutil.unpack_archive(archive, scratch)
        shutil.move(f"{scratch}/golang.org/toolchain@{name}", local / "go")
    run_here("chmod", "-R", "+x", local / "go/bin", local / "go/pkg/tool")


def fetch_image(images, reference):
    """Returns a folder that holds what the official image has in /usr/local."""
    language, _, tag = reference.partition(":")
    version = tag.split("-")[0]
    if language not in [*CONDA_PACKAGES, "golang"] or not version[:1].isdigit():
        raise SandboxBuildFailedError(f"Nothing stands in for the image {reference}.")
    local = images / f"{language}-{version}"
    images.mkdir(parents=True, exist_ok=True)
    with open(images / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if local.exists():
            return local
        partial = images / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        if language == "golang":
            partial.mkdir()
            install_go(version, partial)
        else:
            package, *others = CONDA_PACKAGES[language]
            place = ["--root-prefix", images / "conda", "--prefix", partial, "--relocate-prefix", "/usr/local"]
            run_here("micromamba", "create", "-qy", "-c", "conda-forge", *place, f"{package}={version}", *others)
        return partial.rename(local)


class BubblewrapEnvironment(BaseEnvironment):
    def __init__(self, *args, images=None, **kwargs):
        super().__init__(*args, **kwargs)
        self._images = images and Path(images)
        self._root = None
        self._workdir = "/"
        self._env = {"PATH": PATH, "HOME": "/root", **TRUST}

    @staticmethod
    def type():
        return "bubblewrap"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(
            disable_internet=True,
            network_allowlist=True,
            network_allowlist_hostnames=True,
            dynamic_network_policy=True,
        )

    def _validate_definition(self):
        if not (self.environment_dir / "Dockerfile").is_file():
            raise FileNotFoundError(f"{self.environment_dir} has no Dockerfile.")

    async def _apply_network_policy(self, network_policy):
        """An allowlist is only logged. Under it, as under `no-network`, a command has no network at all."""
        self.logger.info(f"Network: {network_policy.network_mode.value} {json.dumps(network_policy.allowed_hosts)}")

    async def start(self, force_build):
        self._root = Path(tempfile.mkdtemp(prefix="harbor-root-"))
        self._root.chmod(0o755)
        for folder in ["usr/local/bin", "root", "tmp", "var/tmp", "etc/ssl"]:
            (self._root / folder).mkdir(parents=True)
        for folder, mode in [("root", 0o700), ("tmp", 0o1777), ("var/tmp", 0o1777)]:
            (self._root / folder).chmod(mode)
        for name in ETC:
            source = Path("/etc", name)
            if source.exists():
                run_here("cp", "-a" if source.is_dir() else "-L", source, self._root / "etc" / name)
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            await self._build_step(*line.split(" ", 1))
        await self.ensure_dirs(self._mount_targets(writable_only=True) + ["/logs/agent", "/logs/artifacts"])

    async def _build_step(self, instruction, rest):
        if instruction == "FROM":
            await self._copy_from_image(rest, "/usr/local", "/usr/local")
            if self._images and rest.startswith("golang:"):
                self._env.update(PATH=f"/go/bin:/usr/local/go/bin:{PATH}", GOPATH="/go", GOTOOLCHAIN="local")
        elif instruction == "COPY" and rest.startswith("--from="):
            await self._copy_from_image(*rest.removeprefix("--from=").split(" "))
        elif instruction == "COPY":
            source, target = rest.split(" ")
            self._copy(self.environment_dir / source, target)
        elif instruction == "WORKDIR":
            await self._require(["mkdir", "-p", rest])
            self._workdir = rest
        elif instruction == "ENV":
            settings = (setting.split("=", 1) for setting in shlex.split(rest))
            self._env.update({name: Template(value).substitute(self._env) for name, value in settings})
        elif instruction == "RUN":
            await self._require(json.loads(rest) if rest.startswith("[") else ["/bin/sh", "-c", rest], network=True)
        elif (instruction, rest) != ("USER", "root"):
            raise SandboxBuildFailedError(f"{instruction} {rest} is not supported.")

    async def _copy_from_image(self, reference, source, target):
        if self._images:
            local = await asyncio.to_thread(fetch_image, self._images, reference)
            self._copy(local / PurePosixPath(source).relative_to("/usr/local"), target)
        elif reference.startswith("node:"):
            self._copy(Path(shutil.which("node")).resolve(), f"{target}/bin/node")

    def _copy(self, source, target):
        destination = self._root / target.lstrip("/")
        destination.parent.mkdir(parents=True, exist_ok=True)
        run_here("cp", "-aT", "--remove-destination", source, destination)

    async def stop(self, delete):
        if self._root:
            await asyncio.to_thread(shutil.rmtree, self._root)
            self._root = None

    async def _run(self, command, *, cwd=None, env=None, network=False, stdin=b"", timeout=None):
        hidden = [f"/usr/bin/{name}" for name in LANGUAGES if self._images]
        options = [
            *["--bind", self._root, "/", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--proc", "/proc"],
            *[word for at in ["/usr", "/bin", "/sbin", "/lib", "/lib64"] for word in ["--ro-bind-try", at, at]],
            *["--bind", self._root / "usr/local", "/usr/local"],
            *[word for at in hidden if os.path.isfile(at) for word in ["--ro-bind", "/dev/null", os.path.realpath(at)]],
            *["--cap-drop", "ALL", *[word for name in CAPABILITIES for word in ["--cap-add", f"CAP_{name}"]]],
            *["--unshare-pid", "--unshare-ipc", "--die-with-parent", *([] if network else ["--unshare-net"])],
            *["--chdir", cwd or self._workdir],
        ]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            shutil.which("bwrap"), *options, *command, env={**self._env, **(env or {})}, **pipes
        )
        try:
            stdout, stderr = await asyncio.wait_for(process.communicate(stdin), timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
        return process.returncode, stdout, stderr

    async def _require(self, command, **options):
        code, stdout, stderr = await self._run(command, **options)
        if code != 0:
            raise RuntimeError(
                f"{shlex.join(command)} exited with {code}:\n{(stdout + stderr)[-4000:].decode(errors='replace')}"
            )
        return stdout

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        if self._resolve_user(user) not in [None, "root", 0]:
            raise ValueError("Only root is supported.")
        code, stdout, stderr = await self._run(
            ["bash", "-c", command],
            cwd=cwd or self.task_env_config.workdir,
            env=self._merge_env(env),
            network=self._network_is_public,
            timeout=timeout_sec,
        )
        return ExecResult(
            stdout=stdout.decode(errors="replace"), stderr=stderr.decode(errors="replace"), return_code=code
        )

    # Files pass through a command in the sandbox, so that no link in it is followed on this machine.
    async def upload_file(self, source_path, target_path):
        await self._require(["sh", "-c", 'cat > "$0"', target_path], stdin=Path(source_path).read_bytes())

    async def upload_dir(self, source_dir, target_dir):
        archive = pack_dir_to_bytes(source_dir, include_root=False).read()
        await self._require(["sh", "-c", 'mkdir -p "$0" && tar -x -C "$0"', target_dir], stdin=archive)

    async def download_file(self, source_path, target_path):
        Path(target_path).write_bytes(await self._require(["cat", source_path]))

    async def download_dir(self, source_dir, target_dir):
        extract_dir(io.BytesIO(await self._require(["tar", "-c", "-C", source_dir, "."])), target_dir)
