"""`scanveil stream`: an unbounded job."""
