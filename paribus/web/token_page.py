"""The page that asks for the token. It loads nothing, since every other address needs the token too."""

from werkzeug import Response

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Paribus</title>
<style>
  :root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }
  main { max-width: 26rem; margin: 15vh auto; padding: 0 1rem; }
  form { display: grid; gap: 0.5rem; }
  input, button { padding: 0.5rem; border: 1px solid gray; border-radius: 8px; font: inherit; }
  button { border: 0; background: #5f3dd8; color: white; font-weight: 600; }
  [role="alert"] { margin: 0; color: light-dark(#b42318, #ff9c94); }
</style>
<main>
  <h1>Paribus</h1>
  <p>This dashboard needs its token, which copied links leave out. Ask the person who started it.</p>
  <form method="post">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" required autofocus>
    %s
    <button>Open</button>
  </form>
</main>
</html>
"""


def token_page(was_wrong: bool) -> Response:
    """Its form posts to the address that was asked for, so the view in the link is kept."""
    alert = '<p role="alert">That is not this dashboard\'s token.</p>' if was_wrong else ""
    return Response(_PAGE % alert, 401, mimetype="text/html")
