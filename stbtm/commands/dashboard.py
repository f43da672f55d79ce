from pathlib import Path
from typing import Annotated

import typer


def app(
    model: Annotated[
        Path | None, typer.Argument(help="A saved model to open where it lies. It is never changed.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free.")
    ] = None,
    address: Annotated[
        str, typer.Option(help="Where to listen. Beyond this computer, everybody gets a temporary workspace.")
    ] = "localhost",
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Open the dashboard."""
    from stbtm.ui.server import serve

    serve(port, address, open_browser=browser, model=model)
