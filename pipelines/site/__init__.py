"""`scanveil site init`."""
