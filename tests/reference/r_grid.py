"""What record_linear.R recorded."""

import json
import math
from pathlib import Path

RECORDED = json.loads(Path(__file__).with_name("linear.json").read_text(encoding="utf-8"))
MODELS = RECORDED["models"]


def options_of(model):
    return {name: value for name, value in model["options"].items() if value is not None}


def label(model):
    return " ".join([model["formula"], *options_of(model)])


def number(value):
    return math.nan if value is None else value
