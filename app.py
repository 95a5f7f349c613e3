"""`python app.py` starts the dashboard. It takes the same arguments as the `paribus` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # The folder paribus/ here is only part of the package, so it must not hide the installed whole.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    from paribus.cli import main

    main()
