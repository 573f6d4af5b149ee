"""A git repository and SSH keys that know nothing of this machine's own."""

import os
import subprocess

import pytest

_OWN_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(root, *arguments):
    if os.environ.get("STEPSEAL_WITHOUT_GIT"):
        pytest.skip("needs git")
    author = ("-c", "user.name=owner", "-c", "user.email=owner@example.invalid")
    variables = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | _OWN_SETTINGS
    command = ["git", *author, *map(str, arguments)]
    return subprocess.run(command, cwd=root, env=variables, check=True, capture_output=True).stdout


def commit_all(root):
    if not (root / ".git").exists():
        git(root, "init", "-q", "--template=")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "A state", "--allow-empty")


def new_key(path, passphrase=""):
    """Gives the public half, as allowed_signers holds it."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return " ".join(path.with_suffix(".pub").read_text(encoding="ascii").split()[:2])
