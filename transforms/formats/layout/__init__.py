"""Documents and pictures that come back as themselves, under `--keep-layout`."""
