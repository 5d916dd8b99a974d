"""The live form as one HTML file."""

from __future__ import annotations

import heapq
import time

from tfnb.notebook._views import parts
from tfnb.notebook._views.forms import static, wire

# What a page spends on answers that a reader may never ask for.
MAX_SECONDS = 1.5
MAX_BYTES = 1_500_000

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
    line = wire.Wire()
    data = f'{{"inspector":{line.encode(inspector)},"answers":{{{",".join(_answers(line))}}}}}'
    # Inside <script>, only "<" can begin something that ends the element.
    data = data.replace("<", "\\u003c")
    return _PAGE.format(fallback=static.render(inspector), data=data, script=wire.script("page.js"))


def _answers(line: wire.Wire) -> list[str]:
    """Answers every part that was put off, then each question's likely requests in turn."""
    waiting: list[tuple[int, int]] = []  # the rank of a request, and the number of its question
    answers: list[str] = []
    known, seconds, size = 0, 0.0, 0
    while True:
        for number, question in enumerate(line.questions[known:], known):
            for rank, request in enumerate(question.likely):
                heapq.heappush(waiting, (-1 if request is None else rank, number))
        known = len(line.questions)
        if not waiting or (waiting[0][0] >= 0 and (seconds > MAX_SECONDS or size > MAX_BYTES)):
            return answers
        rank, number = heapq.heappop(waiting)
        request, start = line.questions[number].likely[rank], time.process_time()
        key = wire.to_json(wire.to_json([number, request]))
        answers.append(f"{key}:{line.answer(number, request)}")
        if rank >= 0:
            seconds, size = seconds + time.process_time() - start, size + len(answers[-1])
