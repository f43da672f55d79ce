"""Starts the dashboard."""

from streamlit.web import cli

from stbtm.resources import ROOT
from stbtm.ui.hosting.requests import is_loopback

_VISITORS_UPLOAD_MB = 200


def serve(port: int | None, address: str = "localhost", open_browser: bool = True) -> None:
    """Runs until interrupted. Without a port, takes the first free one from 8501.

    Every other setting comes from .streamlit/config.toml, as it does for `streamlit run app.py`.
    """
    arguments = [
        "run",
        str(ROOT / "app.py"),
        f"--server.address={address}",
        f"--server.headless={not open_browser}",
    ]
    if not is_loopback(address):
        arguments.append(f"--server.maxUploadSize={_VISITORS_UPLOAD_MB}")
    if port is not None:
        arguments.append(f"--server.port={port}")
    cli.main(arguments, prog_name="streamlit", standalone_mode=False)
