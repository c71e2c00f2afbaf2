"""`scanveil ui`: a local web page over the engine, the review queue and the sign-off."""
