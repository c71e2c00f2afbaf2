"""What the jobs share: running the graph, the manifest, the report and the summary."""
