"""The dashboard in a notebook's cell. notebook.js finds a way from the browser to the kernel's port."""

import json
import os
import secrets
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, repr=False)
class NotebookFrame:
    #: The server as its own machine reaches it, such as "http://127.0.0.1:8050".
    origin: str
    key: str
    height: int

    def __repr__(self) -> str:
        return f"Paribus is at {self.origin}/{self.key}/"

    def _repr_html_(self) -> str:
        name, port = f"paribus-{secrets.token_hex(4)}", self.origin.rpartition(":")[2]
        given: dict[str, Any] = vars(self) | {"name": name, "port": int(port), "proxies": _proxies(port)}
        # It stands in a script element, which a "<" could end.
        options = json.dumps(given).replace("<", "\\u003c")
        script = files("paribus.web").joinpath("notebook.js").read_text("utf-8")
        return (
            f'<div id="{name}">Run this cell to open the Paribus dashboard.</div>'
            f"<script>{{{script}\nshowDashboard({options});}}</script>"
        )


def _proxies(port: str) -> list[str]:
    """Addresses that lead to the port, as far as the kernel's environment tells."""
    environment, found = os.environ, []
    if template := environment.get("VSCODE_PROXY_URI"):  # code-server, and editors built on it
        found.append(template.replace("{{port}}", port))
    if prefix := environment.get("JUPYTERHUB_SERVICE_PREFIX"):
        found.append(f"{prefix}proxy/{port}")
    if domain := environment.get("GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN"):
        found.append(f"https://{environment.get('CODESPACE_NAME')}-{port}.{domain}")
    return found
