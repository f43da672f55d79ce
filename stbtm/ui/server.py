"""Starts the dashboard."""

import os
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from streamlit.web import cli

from stbtm.errors import InputError
from stbtm.resources import ROOT
from stbtm.ui.session import is_hosted, is_loopback
from stbtm.workspace.files import home_folder
from stbtm.workspace.workspace import own_workspace

_VISITORS_UPLOAD_MB = 200
_PORTS = range(8501, 8601)


def serve(
    port: int | None, address: str = "localhost", open_browser: bool = True, model: Path | None = None
) -> None:
    """Runs until interrupted. Without a port, takes the first free one from 8501.

    Every other setting comes from .streamlit/config.toml, as it does for `streamlit run app.py`.
    """
    for_visitors = is_hosted() or not is_loopback(address)
    if not for_visitors:
        _find_a_writable_home()
    if model is not None:
        if for_visitors:
            raise InputError(
                "On a hosted dashboard everybody is a visitor, who sees only the demo and their own uploads. "
                "Leave out the model, or leave out --address and STBTM_HOSTED."
            )
        own_workspace().open_in_place(model)
    port = port or _free_port(address)
    arguments = [
        "run",
        str(ROOT / "app.py"),
        f"--server.address={address}",
        f"--server.port={port}",
        f"--server.headless={not open_browser}",
    ]
    if for_visitors:
        arguments.append(f"--server.maxUploadSize={_VISITORS_UPLOAD_MB}")
    host = f"[{address}]" if ":" in address else address
    print(f"The dashboard is starting at http://{host}:{port}. Press Ctrl+C to stop it.", flush=True)
    cli.main(arguments, prog_name="streamlit", standalone_mode=False)


def _free_port(address: str) -> int:
    """Chosen here so that it can be printed: Streamlit's own greeting is off, with the pop-up that comes with it."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in _PORTS:
        with suppress(OSError), socket.create_server((address, port), family=family):
            return port
    raise InputError(
        f"No port from {_PORTS[0]} to {_PORTS[-1]} is free at {address}. Check --address, or give --port."
    )


def _find_a_writable_home() -> None:
    """A container or a locked-down account may have none. The stand-in is not removed, so no fit is lost."""
    home = home_folder()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        problem = f"{home} cannot be written to: {error.strerror or error}."
        if os.environ.get("STBTM_HOME"):
            raise InputError(f"{problem} Name another folder in STBTM_HOME.") from error
        os.environ["STBTM_HOME"] = tempfile.mkdtemp(prefix="stbtm-")
        print(
            f"{problem} This run keeps its models in {home_folder()}. "
            "To find them again at the next start, name a lasting folder in STBTM_HOME.",
            file=sys.stderr,
        )
