"""The commands that only look."""

import typer

app = typer.Typer()


@app.command()
def entities() -> None:
    """List the entity types."""
    from ...schemas.entities import CATALOGUE

    for entity in CATALOGUE.values():
        kept = " (stays unless asked for)" if entity.kept else ""
        print(f"{entity.name:18} {entity.source:12} {entity.description}{kept}")
