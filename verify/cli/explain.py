"""The command `explain`."""

from __future__ import annotations

import click


@click.command()
@click.argument("topic", required=False)
def explain(topic: str | None) -> None:
    """Explain a recipe, a reading, a verdict, or the code of a finding or reservation."""
    from verify.render import topics

    click.echo(topics.explain(topic) if topic else topics.list_topics())
