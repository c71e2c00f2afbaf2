"""`scanveil inspect`: what a run would do to the start of one file. It stores nothing."""
