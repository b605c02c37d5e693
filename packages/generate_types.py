"""Writes the schemas in docs/schema, and from them the result types of the Python and npm packages.

`packages/tools` installs the generators and runs this. With --check it only says which files are stale.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ["report", "diff", "assessment", "reading", "page-size"]
NOTICE = "The results of sitetape. `packages/tools types` generates this file from the schemas."

Schema = dict[str, Any]


def output(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def merged(schemas: list[Schema]) -> Schema:
    """One schema with every type, so that a type which several results share is declared once."""
    definitions: Schema = {}
    for schema in schemas:
        definitions |= schema.get("$defs", {})
    for schema in schemas:
        definitions[schema["title"]] = {key: schema[key] for key in schema.keys() - {"$defs", "$schema", "title"}}
    results = [{"$ref": f"#/$defs/{schema['title']}"} for schema in schemas]
    return {"title": "Result", "anyOf": results, "$defs": dict(sorted(definitions.items()))}


def simplified(schema: object) -> object:
    """Without Rust's integer formats, and without descriptions beside references, which make a copy of the type."""
    if isinstance(schema, list):
        return [simplified(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    return {key: simplified(value) for key, value in schema.items() if key != "format" or isinstance(value, dict)}


def python_types(schema: str) -> str:
    return output(
        *(sys.executable, "-m", "datamodel_code_generator", "--input-file-type=jsonschema"),
        *("--output-model-type=typing.TypedDict", "--target-python-version=3.11", "--enum-field-as-literal=all"),
        *("--use-schema-description", "--use-field-description", "--use-double-quotes", "--skip-root-model"),
        *("--formatters", "ruff-check", "ruff-format", f'--custom-file-header="""{NOTICE}"""'),
        given=schema,
    )


def typescript_types(schema: str) -> str:
    generator = ROOT / "packages/node_modules/.bin/json2ts"
    banner = f"// biome-ignore-all format: generated\n// {NOTICE}"
    return output(generator, "--no-additionalProperties", f"--bannerComment={banner}", given=schema)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the sitetape whose schemas to use")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()

    schemas = {name: output(arguments.binary, "schema", name) for name in [*RESULTS, "config"]}
    results = json.dumps(simplified(merged([json.loads(schemas[name]) for name in RESULTS])))
    files = {f"docs/schema/{name}.json": text for name, text in schemas.items()}
    files["packages/python/sitetape/results.py"] = python_types(results)
    files["packages/npm/src/results.ts"] = typescript_types(results)

    for name, text in files.items():
        path = ROOT / name
        if not arguments.check:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{name} is stale; run `packages/tools types`")


if __name__ == "__main__":
    main()
