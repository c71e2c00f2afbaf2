"""The PTransforms. They only wire up the engine's steps. Nothing else here imports Beam."""
