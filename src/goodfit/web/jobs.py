"""The entry to a worker process. The server imports it too, so it loads the library late."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping

from goodfit.errors import GoodfitError
from goodfit.render.spelling import spelling
from goodfit.web.controls import describe_error, reword, spell_control
from goodfit.web.question import BadRequest, question_of
from goodfit.web.reply import Reply, json_reply

NAMES = ("read", "fit", "verdict", "panel", "predict", "download")


def run(job: str, body: bytes, options: Mapping[str, str]) -> Reply:
    with spelling(spell_control, reword):
        return _run_or_report(job, body, options)


def _run_or_report(job: str, body: bytes, options: Mapping[str, str]) -> Reply:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _run(job, body, options)
    except GoodfitError as error:
        # A user's slip is an ordinary answer, which the browser should not log as a failure.
        status = 400 if isinstance(error, BadRequest) else 200
        return json_reply({"error": describe_error(error)}, status)
    except KeyboardInterrupt:  # Ctrl-C reaches the workers too.
        message = "goodfit was stopped."
    except MemoryError:
        message = "There is not enough memory. Try a model with fewer terms or levels."
    except Exception as error:
        message = f"This is a fault in goodfit ({type(error).__name__}: {error})."
    return json_reply({"error": {"message": message}}, 500)


def warm_up() -> None:
    """A first fit loads the library, which takes longer than a drag can wait."""
    rows = [[str(x), str(x * x % 11)] for x in range(12)]
    run("fit", json.dumps({"names": ["x", "y"], "rows": rows}).encode(), {})


def _run(job: str, body: bytes, options: Mapping[str, str]) -> Reply:
    from goodfit.web import choice, downloads, panels, prediction, scene, uploads, verdict

    if job == "read":
        return json_reply(uploads.upload_reply(body, options))
    question = choice.with_formula_columns(question_of(body))
    if job == "download":
        return downloads.file_for(question)
    if job == "verdict":
        return json_reply(verdict.full_verdict(question))
    answer = {"fit": scene.scene_of, "panel": panels.panel, "predict": prediction.answers}[job]
    return json_reply(answer(question))
