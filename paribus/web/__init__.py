"""The web application: `factory` builds it, `access` and `refusals` guard it, and `server` runs it."""

from paribus.web.factory import create_app
from paribus.web.server import dashboard

__all__ = ["create_app", "dashboard"]
