"""The PTransforms. Nothing else under `transforms` imports Beam."""
