"""Runs model.py and tests the bricks that it places. Prints what is wrong and exits with 1."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bricks
from rules import find_floating, find_overlaps, find_shortages
from stl import to_stl

MAX_FAULTS_SHOWN = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inventory", type=Path, help='a JSON file with an "inventory" list')
    parser.add_argument("--stl", type=Path, help="where to write the model if it passes")
    options = parser.parse_args()
    inventory = json.loads(options.inventory.read_bytes())["inventory"] if options.inventory else None

    model = run_script("model.py")
    faults = [*find_overlaps(model), *find_floating(model)]
    if inventory is not None:
        faults.extend(find_shortages(model, inventory))
    if not model:
        faults.append("The script places no brick.")
    if faults:
        sys.exit("\n".join(faults[:MAX_FAULTS_SHOWN]))
    if options.stl:
        options.stl.write_bytes(to_stl(model))
    print(f"All {len(model)} bricks hold.")


def run_script(script):
    """In a process of its own, so that it can neither end this one nor replace the rules."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "bricks.json")
        ending = subprocess.run([sys.executable, bricks.__file__, script, saved])
        if ending.returncode != 0 or not saved.exists():
            sys.exit(f"{script} does not run to its end.")
        for brick in json.loads(saved.read_bytes()):
            bricks.place(*brick)
    return bricks.placed


if __name__ == "__main__":
    main()
