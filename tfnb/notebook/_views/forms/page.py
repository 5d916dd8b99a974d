"""The live form as one HTML file."""

from __future__ import annotations

from tfnb.notebook._views import parts
from tfnb.notebook._views.forms import static, wire

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>tfnb inspector</title>
</head>
<body style="max-width:1200px;margin:16px auto;padding:0 16px;font-family:system-ui,sans-serif">
<main id="inspector"></main>
<noscript>{fallback}</noscript>
<script id="parts" type="application/json">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def render(inspector: parts.Inspector) -> str:
    """Returns the page, with the static form for a browser that runs no scripts."""
    # Inside <script>, only "<" can begin something that ends the element.
    data = wire.encode(inspector).replace("<", "\\u003c")
    return _PAGE.format(fallback=static.render(inspector), data=data, script=wire.script("page.js"))
