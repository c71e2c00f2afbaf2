"""The steps of `scanveil stream`, which takes its inputs in rounds."""
