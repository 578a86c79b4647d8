#!/usr/bin/env bash
# Runs every command, and reads and writes every format, in an install that has no extras.
# Usage: scripts/try_install.sh VENV, where `pip install .` has been run.
set -euo pipefail
PATH=$(cd "$1/bin" && pwd):$PATH
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python -c '
from importlib.util import find_spec
assert not any(map(find_spec, ["dask", "pandas", "pyarrow", "pyreadstat"])), "this install has extras"'
cp "$checkout/examples/plants.csv" .
gzip --keep plants.csv
"$checkout/.venv/bin/python" -c '
import polars as pl
table = pl.read_csv("plants.csv")
table.write_excel("plants.xlsx")
table.write_parquet("plants.parquet")
table.write_ipc("plants.arrow")
table.write_json("plants.json")
table.write_ndjson("plants.jsonl")
frame = table.to_pandas()
frame.to_stata("plants.dta")
frame["soil"] = frame["soil"].astype("category").cat.as_ordered()
frame.to_parquet("plants.ordered.parquet")'

model="height ~ water + soil"
expected=$(goodfit fit plants.csv "$model" --save model.json | grep 'R-squared')
for file in plants.{csv.gz,xlsx,parquet,ordered.parquet,arrow,json,jsonl}; do
    [[ $(goodfit fit "$file" "$model" | grep 'R-squared') == "$expected" ]]
done
[[ $(goodfit fit plants.dta "$model" 2>&1) == *"uv tool install '.[readstat]'"* ]]
{
    for command in anova check explain; do goodfit "$command" plants.csv "$model"; done
    for file in rows.{csv,json,parquet,arrow}; do goodfit rows plants.csv "$model" -o "$file"; done
    goodfit fit plants.csv "height ~ water" --by soil
    goodfit curves plants.csv "height ~ water"
    goodfit compare plants.csv "height ~ water" "$model"
    goodfit score rows.parquet --observed observed --predicted fitted
    goodfit predict model.json plants.xlsx --keep soil
    goodfit plot plants.csv "$model" -o figure.png
    goodfit report plants.csv "$model" -o report.html
    goodfit columns rows.arrow
} >printed
echo "Every command ran."
