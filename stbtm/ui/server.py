"""Starts the dashboard."""

from pathlib import Path

from streamlit.web import cli

from stbtm.errors import InputError
from stbtm.resources import ROOT
from stbtm.ui.hosting.requests import is_hosted, is_loopback
from stbtm.ui.storage.files import home_folder
from stbtm.ui.workspace import Workspace

_VISITORS_UPLOAD_MB = 200


def serve(
    port: int | None, address: str = "localhost", open_browser: bool = True, model: Path | None = None
) -> None:
    """Runs until interrupted. Without a port, takes the first free one from 8501.

    Every other setting comes from .streamlit/config.toml, as it does for `streamlit run app.py`.
    """
    if model is not None:
        if is_hosted() or not is_loopback(address):
            raise InputError(
                "On a hosted dashboard everybody is a visitor, who sees only the demo and their own uploads. "
                "Leave out the model, or leave out --address and STBTM_HOSTED."
            )
        Workspace(home_folder()).open_in_place(model)
    arguments = [
        "run",
        str(ROOT / "app.py"),
        f"--server.address={address}",
        f"--server.headless={not open_browser}",
    ]
    if is_hosted() or not is_loopback(address):
        arguments.append(f"--server.maxUploadSize={_VISITORS_UPLOAD_MB}")
    if port is not None:
        arguments.append(f"--server.port={port}")
    cli.main(arguments, prog_name="streamlit", standalone_mode=False)
