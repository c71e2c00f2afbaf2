"""Where a job runs. Nothing here is public."""
